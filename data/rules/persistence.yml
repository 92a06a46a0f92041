---
rule:
  meta:
    name: run at each login
    namespace: persistence
    severity: medium
    scopes: {static: function}
    att&ck: ["Registry Run Keys [T1547.001]"]
  features:
    - and:
      - string: '/\\CurrentVersion\\Run(Once)?\\?$/i'
      - or: [api: RegSetValue, api: RegSetValueEx, api: RegSetKeyValue, api: SHSetValue]
---
rule:
  meta:
    name: create a service
    namespace: persistence
    severity: low
    scopes: {static: instruction}
    att&ck: ["Windows Service [T1543.003]"]
  features:
    - api: CreateService
---
rule:
  meta:
    name: schedule a task
    namespace: persistence
    severity: medium
    scopes: {static: file}
    att&ck: ["Scheduled Task [T1053.005]"]
  features:
    - string: '/schtasks(\.exe)?"? +\/create/i'
---
rule:
  meta:
    name: add a cron job
    namespace: persistence
    severity: medium
    scopes: {static: function}
    att&ck: ["Cron [T1053.003]"]
  features:
    - and:
      - or: [string: '/^\/etc\/cron(tab$|\.d\/)/i', substring: '/var/spool/cron/',
             string: '/\| *crontab /i']
      - or: [substring: '@reboot', substring: '* * * *']
---
rule:
  meta:
    name: add a launch agent
    namespace: persistence
    severity: medium
    scopes: {static: function}
    att&ck: ["Launch Agent [T1543.001]"]
  features:
    - and: [string: '/Library\/Launch(Agents|Daemons)/i', substring: 'RunAtLoad']
---
rule:
  meta:
    name: preload a library everywhere
    namespace: persistence
    severity: medium
    scopes: {static: function}
    att&ck: ["Dynamic Linker Hijacking [T1574.006]"]
  features:
    - and:
      - substring: '/etc/ld.so.preload'
      - or: [api: fopen, api: fopen64, api: open, api: open64, api: __open_2, api: __open64_2,
             api: openat, api: creat]
      - or: [api: write, api: fwrite, api: fputs, api: fprintf, api: __fprintf_chk]
---
rule:
  meta:
    name: add an SSH key
    namespace: persistence
    severity: medium
    scopes: {static: function}
    att&ck: ["SSH Authorized Keys [T1098.004]"]
  features:
    - and: [substring: '.ssh/authorized_keys', string: '/ssh-(rsa|ed25519) AAAA/i']
