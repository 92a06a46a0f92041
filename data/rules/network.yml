---
rule:
  meta:
    name: connect a socket
    namespace: network
    scopes: {static: instruction}
    att&ck: ["Non-Application Layer Protocol [T1095]"]
  features:
    - or: [api: connect, api: WSAConnect]
---
rule:
  meta:
    name: accept connections
    namespace: network
    scopes: {static: instruction}
  features:
    - or: [api: listen, api: accept, api: accept4, api: WSAAccept]
---
rule:
  meta:
    name: look up a host
    namespace: network
    scopes: {static: instruction}
    att&ck: ["DNS [T1071.004]"]
  features:
    - or: [api: getaddrinfo, api: GetAddrInfo, api: gethostbyname, api: gethostbyname_r,
           api: DnsQuery_A, api: DnsQuery_W, api: res_query]
---
rule:
  meta:
    name: make web requests
    namespace: network
    scopes: {static: instruction}
    att&ck: ["Web Protocols [T1071.001]"]
  features:
    - or:
      - or: [api: HttpSendRequest, api: InternetOpenUrl, api: WinHttpSendRequest,
             api: curl_easy_perform]
      - string: '/^(GET|POST) \S+ HTTP\/1\.[01]/i'
---
rule:
  meta:
    name: download a file
    namespace: network
    severity: low
    scopes: {static: function}
    att&ck: ["Ingress Tool Transfer [T1105]"]
  features:
    - or:
      - or: [api: URLDownloadToFile, api: URLDownloadToCacheFile]
      - and:
        - or: [api: InternetReadFile, api: WinHttpReadData]
        - or: [api: WriteFile, api: fwrite]
      - string: '/\b(wget|curl) [^;|]*(https?|ftp):\/\/\S+[^;|]*(;|\||&&)/i'
---
rule:
  meta:
    name: download and run a file
    namespace: network
    severity: high
    scopes: {static: function}
    att&ck: ["Ingress Tool Transfer [T1105]"]
  features:
    - or:
      - and:
        - api: URLDownloadToFile
        - or: [api: CreateProcess, api: ShellExecute, api: ShellExecuteEx, api: WinExec,
               api: system]
      - and:
        - string: '/\b(wget|curl) .*:\/\/.*(\| *(ba)?sh\b|chmod +(\+x|7\d\d))/i'
        - or: [api: system, api: popen, api: execl, api: execle, api: execlp, api: execv,
               api: execve, api: execvp, api: execvpe]
---
rule:
  meta:
    name: give a shell to a socket
    namespace: network
    description: Whoever is at the other end can run any command.
    severity: high
    scopes: {static: function}
    att&ck: ["Command and Scripting Interpreter [T1059]"]
  features:
    - and:
      - or: [api: connect, api: WSAConnect, api: accept]
      - or:
        - and:
          - api: dup2
          - or: [api: execl, api: execle, api: execlp, api: execv, api: execve, api: execvp,
                 api: execvpe]
          - string: '/^\/(usr\/)?bin\/(ba|da|z)?sh$/'
        - and: [api: WSASocket, api: CreateProcess, string: '/^(cmd|powershell)(\.exe)?$/i']
