---
rule:
  meta:
    name: check for a debugger
    namespace: anti-analysis/debugger
    description: C runtimes and loggers ask too, but then report an error or a message.
    severity: medium
    scopes: {static: function}
    att&ck: ["Debugger Evasion [T1622]"]
  features:
    - or:
      - and:
        - api: IsDebuggerPresent
        - not:
          - or: [api: UnhandledExceptionFilter, api: OutputDebugString, api: RaiseException,
                 api: DebugBreak]
      - api: CheckRemoteDebuggerPresent
      - basic block:
        - and:
          - or: [api: NtQueryInformationProcess, api: ZwQueryInformationProcess]
          - or: [number: 7, number: 0x1e, number: 0x1f]
      - basic block:
        - and:
          - os: windows
          - or:
            - characteristic: peb access
            - and: [characteristic: gs access, number: 0x60]
            - and: [characteristic: fs access, number: 0x30]
          - or:
            - offset: 2
            - and: [arch: i386, offset: 0x68]
            - and: [arch: amd64, offset: 0xbc]
      - substring: 'TracerPid'
      - and:
        - count(api(ptrace)): 1
        - count(basic blocks): 12 or fewer
        - or: [api: exit, api: _exit, api: abort, api: puts]
        - not:
          - or: [api: fork, api: vfork, api: waitpid, api: wait, api: wait4, api: kill, api: raise,
                 api: __errno_location]
      - and: [os: macos, api: sysctl, api: getpid, number: 0x800]
---
rule:
  meta:
    name: hide a thread from debuggers
    namespace: anti-analysis/debugger
    severity: medium
    scopes: {static: basic block}
    att&ck: ["Debugger Evasion [T1622]"]
  features:
    - and:
      - or: [api: NtSetInformationThread, api: ZwSetInformationThread]
      - number: 0x11 = ThreadHideFromDebugger
---
rule:
  meta:
    name: time its own code
    namespace: anti-analysis/debugger
    scopes: {static: function}
    att&ck: ["Time Based Evasion [T1497.003]"]
  features:
    - and:
      - or: [arch: amd64, arch: i386]
      - count(mnemonic(rdtsc)): 2 or more
---
rule:
  meta:
    name: look for analysis tools
    namespace: anti-analysis/debugger
    severity: medium
    scopes: {static: file}
    att&ck: ["Security Software Discovery [T1518.001]"]
  features:
    - 3 or more: [string: '/ollydbg/i', string: '/x(32|64)dbg/i', string: '/wireshark\.exe/i',
                  string: '/procmon(64)?\.exe/i', string: '/procexp(64)?\.exe/i',
                  string: '/\bidaq?(64)?\.exe/i', string: '/windbg\.exe/i',
                  string: '/processhacker/i', string: '/fiddler\.exe/i',
                  string: '/immunitydebugger/i', string: '/regshot/i']
---
rule:
  meta:
    name: look for a virtual machine
    namespace: anti-analysis/virtual-machine
    severity: medium
    scopes: {static: file}
    att&ck: ["System Checks [T1497.001]"]
  features:
    - 2 or more: [string: '/VBox(Service|Tray)/i', string: '/VBox(Guest|Mouse|MiniRdrDN)/i',
                  string: '/VirtualBox Guest Additions/i', string: '/VBOX__/i',
                  string: '/vmtoolsd|vmwaretray|vmwareuser/i', string: '/(vmmouse|vmhgfs)\.sys/i',
                  string: '/VMware Tools/i', substring: 'VMwareVMware', substring: 'VBoxVBoxVBox',
                  substring: 'KVMKVMKVM', substring: 'XenVMMXenVMM',
                  string: '/qemu-ga\.exe|QEMU HARDDISK/i', string: '/prl_(cc|tools)\.exe/i']
---
rule:
  meta:
    name: ask the processor for a hypervisor
    namespace: anti-analysis/virtual-machine
    severity: low
    scopes: {static: basic block}
    att&ck: ["System Checks [T1497.001]"]
  features:
    - and:
      - or: [arch: amd64, arch: i386]
      - or:
        - and: [mnemonic: cpuid, number: 0x40000000]
        - and: [mnemonic: in, number: 0x564d5868 = VMXh]
---
rule:
  meta:
    name: look for a sandbox
    namespace: anti-analysis/virtual-machine
    severity: medium
    scopes: {static: file}
    att&ck: ["System Checks [T1497.001]"]
  features:
    - or: [string: '/sbiedll\.dll/i', string: '/cuckoomon/i',
           string: '/(api_log|dir_watch|snxhk|cmdvrt32)\.dll/i']
