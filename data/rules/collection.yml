---
rule:
  meta:
    name: log keystrokes
    namespace: collection
    severity: medium
    scopes: {static: function}
    att&ck: ["Keylogging [T1056.001]"]
  features:
    - or:
      - basic block:
        - and: [api: SetWindowsHookEx, number: 13 = WH_KEYBOARD_LL]
      - and: [api: GetAsyncKeyState, api: GetForegroundWindow, characteristic: loop]
---
rule:
  meta:
    name: capture the screen
    namespace: collection
    severity: low
    scopes: {static: function}
    att&ck: ["Screen Capture [T1113]"]
  features:
    - or:
      - and:
        - api: BitBlt
        - api: CreateCompatibleBitmap
        - api: GetDIBits
        - or: [api: GetDC, api: GetWindowDC, api: GetDesktopWindow]
      - or: [api: CGDisplayCreateImage, api: CGWindowListCreateImage]
---
rule:
  meta:
    name: read the clipboard
    namespace: collection
    severity: low
    scopes: {static: instruction}
    att&ck: ["Clipboard Data [T1115]"]
  features:
    - api: GetClipboardData
---
rule:
  meta:
    name: seek the passwords of browsers
    namespace: collection
    severity: medium
    scopes: {static: file}
    att&ck: ["Credentials from Web Browsers [T1555.003]"]
  features:
    - 2 or more: [string: '/[\\\/]Login Data$/', substring: 'logins.json',
                  string: '/key[34]\.db/i', string: '/password_value FROM logins/i',
                  string: '/Chrome[\\\/]User Data/i']
---
rule:
  meta:
    name: read the shadow passwords
    namespace: collection
    severity: low
    scopes: {static: function}
    att&ck: ["/etc/passwd and /etc/shadow [T1003.008]"]
  features:
    - or:
      - or: [api: getspnam, api: getspnam_r, api: getspent]
      - and:
        - string: /etc/shadow
        - or: [api: fopen, api: fopen64, api: open, api: open64, api: __open_2, api: __open64_2,
               api: openat, api: creat]
---
rule:
  meta:
    name: dump the memory of LSASS
    namespace: collection
    description: That process holds the credentials of everyone who is logged in.
    severity: critical
    scopes: {static: file}
    att&ck: ["LSASS Memory [T1003.001]"]
  features:
    - and:
      - string: '/^lsass(\.exe)?$/i'
      - or: [import: MiniDumpWriteDump, string: MiniDumpWriteDump]
