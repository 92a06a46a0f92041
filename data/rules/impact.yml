---
rule:
  meta:
    name: delete backups
    namespace: impact
    severity: high
    scopes: {static: file}
    att&ck: ["Inhibit System Recovery [T1490]"]
  features:
    - or: [string: '/vssadmin(\.exe)? +delete +shadows/i', string: '/shadowcopy +delete/i',
           string: '/wbadmin(\.exe)? +delete/i', string: '/bcdedit.*recoveryenabled +no/i']
---
rule:
  meta:
    name: encrypt the files of a folder
    namespace: impact
    severity: high
    scopes: {static: function}
    att&ck: ["Data Encrypted for Impact [T1486]"]
  features:
    - and:
      - api: FindNextFile
      - or: [api: CryptEncrypt, api: BCryptEncrypt]
      - or: [api: MoveFile, api: MoveFileEx, api: DeleteFile]
---
rule:
  meta:
    name: write to a raw disk
    namespace: impact
    severity: medium
    scopes: {static: function}
    att&ck: ["Disk Structure Wipe [T1561.002]"]
  features:
    - and: [string: '/PhysicalDrive\d+$/i', api: WriteFile]
---
rule:
  meta:
    name: mine a currency
    namespace: impact
    severity: medium
    scopes: {static: file}
    att&ck: ["Resource Hijacking [T1496]"]
  features:
    - or: [string: '/stratum\+(tcp|ssl):/i', substring: 'mining.subscribe']
