---
rule:
  meta:
    name: use Base64
    namespace: data
    scopes: {static: file}
    att&ck: ["Standard Encoding [T1132.001]"]
  features:
    - substring: 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/'
---
rule:
  meta:
    name: encrypt with a library
    namespace: data
    scopes: {static: instruction}
    att&ck: ["Obfuscated Files or Information [T1027]"]
  features:
    - or: [api: CryptEncrypt, api: CryptDecrypt, api: BCryptEncrypt, api: BCryptDecrypt,
           api: EVP_EncryptUpdate, api: EVP_DecryptUpdate, api: EVP_CipherUpdate, api: CCCrypt]
