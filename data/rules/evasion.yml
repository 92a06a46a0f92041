---
rule:
  meta:
    name: patch out scanning or tracing
    namespace: evasion
    severity: high
    scopes: {static: function}
    att&ck: ["Disable or Modify Tools [T1562.001]"]
  features:
    - and:
      - or: [string: '/^AmsiScanBuffer$/', string: '/^EtwEventWrite$/']
      - api: GetProcAddress
      - or: [api: VirtualProtect, api: WriteProcessMemory, api: NtProtectVirtualMemory]
---
rule:
  meta:
    name: turn off defences
    namespace: evasion
    severity: medium
    scopes: {static: file}
    att&ck: ["Disable or Modify Tools [T1562.001]"]
  features:
    - or: [string: '/Set-MpPreference +-Disable/i', string: '/Add-MpPreference +-Exclusion/i',
           string: '/netsh +advfirewall +set .*state +off/i', string: '/^setenforce 0$/']
---
rule:
  meta:
    name: clear the event log
    namespace: evasion
    severity: medium
    scopes: {static: function}
    att&ck: ["Clear Windows Event Logs [T1070.001]"]
  features:
    - or: [api: ClearEventLog, api: EvtClearLog, string: '/wevtutil(\.exe)? +cl /i']
---
rule:
  meta:
    name: delete itself
    namespace: evasion
    severity: low
    scopes: {static: function}
    att&ck: ["File Deletion [T1070.004]"]
  features:
    - and:
      - or: [api: GetModuleFileName, substring: '/proc/self/exe']
      - or: [api: DeleteFile, api: unlink, api: remove]
      - count(basic blocks): 12 or fewer
