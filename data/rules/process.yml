---
rule:
  meta:
    name: start a program
    namespace: process
    scopes: {static: instruction}
    att&ck: ["Native API [T1106]"]
  features:
    - or: [api: execl, api: execle, api: execlp, api: execv, api: execve, api: execvp,
           api: execvpe, api: posix_spawn, api: posix_spawnp, api: CreateProcess,
           api: CreateProcessAsUser, api: CreateProcessWithToken, api: ShellExecute,
           api: ShellExecuteEx, api: WinExec]
---
rule:
  meta:
    name: run a shell command
    namespace: process
    scopes: {static: instruction}
    att&ck: ["Command and Scripting Interpreter [T1059]"]
  features:
    - or: [api: system, api: popen, api: _popen, api: _wsystem, api: _wpopen]
---
rule:
  meta:
    name: list processes
    namespace: process
    scopes: {static: function}
    att&ck: ["Process Discovery [T1057]"]
  features:
    - or:
      - or: [api: Process32First, api: Process32Next, api: EnumProcesses, api: K32EnumProcesses,
             api: proc_listpids, api: proc_listallpids]
      - and: [api: opendir, string: '/^\/proc\/?$/']
---
rule:
  meta:
    name: end another process
    namespace: process
    severity: low
    scopes: {static: function}
  features:
    - or:
      - and: [api: OpenProcess, api: TerminateProcess]
      - and:
        - basic block:
          - and: [api: kill, number: 9 = SIGKILL]
        - not: [api: getpid]
---
rule:
  meta:
    name: inject code into a process
    namespace: process
    description: It writes into another process, and starts a thread there.
    severity: high
    scopes: {static: function}
    att&ck: ["Process Injection [T1055]"]
  features:
    - and:
      - or: [api: VirtualAllocEx, api: NtAllocateVirtualMemory, api: NtMapViewOfSection]
      - or: [api: WriteProcessMemory, api: NtWriteVirtualMemory]
      - or: [api: CreateRemoteThread, api: CreateRemoteThreadEx, api: NtCreateThreadEx,
             api: RtlCreateUserThread, api: QueueUserAPC, api: NtQueueApcThread]
---
rule:
  meta:
    name: hollow a process
    namespace: process
    severity: high
    scopes: {static: function}
    att&ck: ["Process Hollowing [T1055.012]"]
  features:
    - and:
      - api: CreateProcess
      - or: [api: WriteProcessMemory, api: NtWriteVirtualMemory]
      - or: [api: SetThreadContext, api: Wow64SetThreadContext, api: NtSetContextThread]
      - or: [api: ResumeThread, api: NtResumeThread]
---
rule:
  meta:
    name: read the memory of a process
    namespace: process
    severity: low
    scopes: {static: instruction}
  features:
    - or: [api: ReadProcessMemory, api: process_vm_readv, api: mach_vm_read]
---
rule:
  meta:
    name: run a program from memory
    namespace: process
    severity: medium
    scopes: {static: function}
    att&ck: ["Reflective Code Loading [T1620]"]
  features:
    - and:
      - api: memfd_create
      - or: [api: fexecve, api: execveat, api: execl, api: execle, api: execlp, api: execv,
             api: execve, api: execvp, api: execvpe]
---
rule:
  meta:
    name: make memory to write and run
    namespace: process
    description: Unpackers do, and so do compilers that work at run time.
    severity: low
    scopes: {static: basic block}
    att&ck: ["Reflective Code Loading [T1620]"]
  features:
    - or:
      - and:
        - or: [api: mmap, api: mmap64, api: mprotect]
        - number: 7 = PROT_READ | PROT_WRITE | PROT_EXEC
      - and:
        - or: [api: VirtualAlloc, api: VirtualAllocEx]
        - number: 0x40 = PAGE_EXECUTE_READWRITE
---
rule:
  meta:
    name: find functions at run time
    namespace: process
    scopes: {static: instruction}
    att&ck: ["Shared Modules [T1129]"]
  features:
    - or: [api: GetProcAddress, api: LdrGetProcedureAddress, api: dlsym]
---
rule:
  meta:
    name: become a daemon
    namespace: process
    scopes: {static: function}
  features:
    - or:
      - api: daemon
      - and: [api: fork, api: setsid]
---
rule:
  meta:
    name: take the debugging privilege
    namespace: process
    severity: medium
    scopes: {static: function}
    att&ck: ["Access Token Manipulation [T1134]"]
  features:
    - and:
      - string: SeDebugPrivilege
      - or: [api: AdjustTokenPrivileges, api: LookupPrivilegeValue]
---
rule:
  meta:
    name: change its user
    namespace: process
    scopes: {static: instruction}
    att&ck: ["Setuid and Setgid [T1548.001]"]
  features:
    - or: [api: setuid, api: setreuid, api: setresuid, api: ImpersonateLoggedOnUser]
---
rule:
  meta:
    name: create a mutex
    namespace: process
    scopes: {static: instruction}
  features:
    - or: [api: CreateMutex, api: CreateMutexEx]
