---
rule:
  meta:
    name: write files
    namespace: host
    scopes: {static: function}
  features:
    - or:
      - and: [api: CreateFile, api: WriteFile]
      - and:
        - or: [api: fopen, api: fopen64, api: _wfopen]
        - or: [api: fwrite, api: fputs]
      - and:
        - or: [api: open, api: open64, api: openat, api: creat]
        - api: write
---
rule:
  meta:
    name: delete files
    namespace: host
    scopes: {static: instruction}
    att&ck: ["File Deletion [T1070.004]"]
  features:
    - or: [api: DeleteFile, api: unlink, api: unlinkat, api: remove, api: _unlink, api: _wunlink]
---
rule:
  meta:
    name: list a folder
    namespace: host
    scopes: {static: instruction}
    att&ck: ["File and Directory Discovery [T1083]"]
  features:
    - or: [api: FindNextFile, api: readdir, api: readdir64, api: scandir, api: scandir64]
---
rule:
  meta:
    name: change permissions
    namespace: host
    scopes: {static: instruction}
    att&ck: ["File and Directory Permissions Modification [T1222]"]
  features:
    - or: [api: chmod, api: fchmod, api: fchmodat, api: SetFileSecurity, api: SetNamedSecurityInfo]
---
rule:
  meta:
    name: read the registry
    namespace: host
    scopes: {static: instruction}
    att&ck: ["Query Registry [T1012]"]
  features:
    - or: [api: RegQueryValue, api: RegQueryValueEx, api: RegGetValue, api: RegEnumValue]
---
rule:
  meta:
    name: write the registry
    namespace: host
    scopes: {static: instruction}
    att&ck: ["Modify Registry [T1112]"]
  features:
    - or: [api: RegSetValue, api: RegSetValueEx, api: RegSetKeyValue, api: SHSetValue]
---
rule:
  meta:
    name: identify the system
    namespace: host
    scopes: {static: instruction}
    att&ck: ["System Information Discovery [T1082]"]
  features:
    - or: [api: uname, api: gethostname, api: sysinfo, api: GetComputerName,
           api: GetComputerNameEx, api: GetVolumeInformation]
---
rule:
  meta:
    name: identify the user
    namespace: host
    scopes: {static: instruction}
    att&ck: ["System Owner/User Discovery [T1033]"]
  features:
    - or: [api: getlogin, api: getlogin_r, api: getpwuid, api: getpwuid_r, api: GetUserName,
           api: GetUserNameEx]
---
rule:
  meta:
    name: load a kernel module
    namespace: host
    severity: low
    scopes: {static: instruction}
    att&ck: ["Kernel Modules and Extensions [T1547.006]"]
  features:
    - or: [api: init_module, api: finit_module, api: NtLoadDriver, api: ZwLoadDriver]
