#include "inspect/ordinals.h"

#include "image/pe.h"

// These differ between versions of Windows, so the loader does not name them. imphash is defined by
// pefile, whose release 2024.8 takes them from one version.
static const char *const unsettled[][2] = {
    {"ws2_32.dll",
     " 24:WSApSetPostRoutine 25:FreeAddrInfoEx 26:FreeAddrInfoExW 27:FreeAddrInfoW "
     "28:GetAddrInfoExA 29:GetAddrInfoExCancel 30:GetAddrInfoExOverlappedResult "
     "31:GetAddrInfoExW 32:GetAddrInfoW 33:GetHostNameW 34:GetNameInfoW 35:InetNtopW "
     "36:InetPtonW 37:ProcessSocketNotifications 38:SetAddrInfoExA 39:SetAddrInfoExW "
     "40:WPUCompleteOverlappedRequest 41:WPUGetProviderPathEx 42:WSAAccept "
     "43:WSAAddressToStringA 44:WSAAddressToStringW 45:WSAAdvertiseProvider 46:WSACloseEvent "
     "47:WSAConnect 48:WSAConnectByList 49:WSAConnectByNameA 50:WSAConnectByNameW "
     "58:WSACreateEvent 59:WSADuplicateSocketA 60:WSADuplicateSocketW "
     "61:WSAEnumNameSpaceProvidersA 62:WSAEnumNameSpaceProvidersExA "
     "63:WSAEnumNameSpaceProvidersExW 64:WSAEnumNameSpaceProvidersW 65:WSAEnumNetworkEvents "
     "66:WSAEnumProtocolsA 67:WSAEnumProtocolsW 68:WSAEventSelect 69:WSAGetOverlappedResult "
     "70:WSAGetQOSByName 71:WSAGetServiceClassInfoA 72:WSAGetServiceClassInfoW "
     "73:WSAGetServiceClassNameByClassIdA 74:WSAGetServiceClassNameByClassIdW 75:WSAHtonl "
     "76:WSAHtons 77:WSAInstallServiceClassA 78:WSAInstallServiceClassW 79:WSAIoctl "
     "80:WSAJoinLeaf 81:WSALookupServiceBeginA 82:WSALookupServiceBeginW 83:WSALookupServiceEnd "
     "84:WSALookupServiceNextA 85:WSALookupServiceNextW 86:WSANSPIoctl 87:WSANtohl 88:WSANtohs "
     "89:WSAPoll 90:WSAProviderCompleteAsyncCall 91:WSAProviderConfigChange 92:WSARecv "
     "93:WSARecvDisconnect 94:WSARecvFrom 95:WSARemoveServiceClass 96:WSAResetEvent 97:WSASend "
     "98:WSASendDisconnect 99:WSASendMsg 100:WSASendTo 117:WSASetEvent 118:WSASetServiceA "
     "119:WSASetServiceW 120:WSASocketA 121:WSASocketW 122:WSAStringToAddressA "
     "123:WSAStringToAddressW 124:WSAUnadvertiseProvider 125:WSAWaitForMultipleEvents "
     "126:WSCDeinstallProvider 127:WSCDeinstallProvider32 128:WSCDeinstallProviderEx "
     "129:WSCEnableNSProvider 130:WSCEnableNSProvider32 131:WSCEnumNameSpaceProviders32 "
     "132:WSCEnumNameSpaceProvidersEx32 133:WSCEnumProtocols 134:WSCEnumProtocols32 "
     "135:WSCEnumProtocolsEx 136:WSCGetApplicationCategory 137:WSCGetApplicationCategoryEx "
     "138:WSCGetProviderInfo 139:WSCGetProviderInfo32 140:WSCGetProviderPath "
     "141:WSCGetProviderPath32 142:WSCInstallNameSpace 143:WSCInstallNameSpace32 "
     "144:WSCInstallNameSpaceEx 145:WSCInstallNameSpaceEx2 146:WSCInstallNameSpaceEx32 "
     "147:WSCInstallProvider 148:WSCInstallProvider64_32 149:WSCInstallProviderAndChains64_32 "
     "150:WSCInstallProviderEx 152:WSCSetApplicationCategory 153:WSCSetApplicationCategoryEx "
     "154:WSCSetProviderInfo 155:WSCSetProviderInfo32 156:WSCUnInstallNameSpace "
     "157:WSCUnInstallNameSpace32 158:WSCUnInstallNameSpaceEx2 159:WSCUpdateProvider "
     "160:WSCUpdateProvider32 161:WSCUpdateProviderEx 162:WSCWriteNameSpaceOrder "
     "163:WSCWriteNameSpaceOrder32 164:WSCWriteProviderOrder 165:WSCWriteProviderOrder32 "
     "166:WSCWriteProviderOrderEx 167:WahCloseApcHelper 168:WahCloseHandleHelper "
     "169:WahCloseNotificationHandleHelper 170:WahCloseSocketHandle 171:WahCloseThread "
     "172:WahCompleteRequest 173:WahCreateHandleContextTable 174:WahCreateNotificationHandle "
     "175:WahCreateSocketHandle 176:WahDestroyHandleContextTable "
     "177:WahDisableNonIFSHandleSupport 178:WahEnableNonIFSHandleSupport "
     "179:WahEnumerateHandleContexts 180:WahInsertHandleContext 181:WahNotifyAllProcesses "
     "182:WahOpenApcHelper 183:WahOpenCurrentThread 184:WahOpenHandleHelper "
     "185:WahOpenNotificationHandleHelper 186:WahQueueUserApc 187:WahReferenceContextByHandle "
     "188:WahRemoveHandleContext 189:WahWaitForNotification 190:WahWriteLSPEvent "
     "191:freeaddrinfo 192:getaddrinfo 193:getnameinfo 194:inet_ntop 195:inet_pton 500:WEP "},
    {"wsock32.dll",
     " 24:MigrateWinsockConfiguration 500:WEP 1000:WSApSetPostRoutine 1100:inet_network "
     "1101:getnetbyname 1102:rcmd 1103:rexec 1104:rresvport 1105:sethostname 1106:dn_expand "
     "1107:WSARecvEx 1108:s_perror 1109:GetAddressByNameA 1110:GetAddressByNameW "
     "1111:EnumProtocolsA 1112:EnumProtocolsW 1113:GetTypeByNameA 1114:GetTypeByNameW "
     "1115:GetNameByTypeA 1116:GetNameByTypeW 1117:SetServiceA 1118:SetServiceW 1119:GetServiceA "
     "1120:GetServiceW 1130:NPLoadNameSpaces 1140:TransmitFile 1141:AcceptEx "
     "1142:GetAcceptExSockaddrs "},
    {"oleaut32.dll",
     " 144:BSTR_UserFree64 145:BSTR_UserMarshal64 151:BSTR_UserSize64 300:BSTR_UserUnmarshal64 "
     "301:DllCanUnloadNow 302:DllGetClassObject 320:DllRegisterServer 321:DllUnregisterServer "
     "324:LPSAFEARRAY_UserFree64 328:LPSAFEARRAY_UserMarshal64 350:LPSAFEARRAY_UserSize64 "
     "351:LPSAFEARRAY_UserUnmarshal64 352:OACreateTypeLib2 353:SafeArrayAddRef "
     "354:SafeArrayReleaseData 355:SafeArrayReleaseDescriptor 356:SysAddRefString "
     "357:SysReleaseString 358:VARIANT_UserFree64 359:VARIANT_UserMarshal64 "
     "380:VARIANT_UserSize64 381:VARIANT_UserUnmarshal64 444:OaEnablePerUserTLibRegistration "
     "445:HWND_UserFree 446:HWND_UserMarshal 447:HWND_UserSize 448:HWND_UserUnmarshal "
     "449:HWND_UserFree64 450:HWND_UserMarshal64 451:HWND_UserSize64 452:HWND_UserUnmarshal64 "
     "500:OACleanup "},
};

const char *imphash_ordinal_name(Arena *arena, const char *library, unsigned ordinal) {
    const char *key = arena_printf(arena, " %u:", ordinal);
    for (size_t i = 0; i < G_N_ELEMENTS(unsettled); i++) {
        const char *found =
            g_ascii_strcasecmp(library, unsettled[i][0]) == 0 ? strstr(unsettled[i][1], key) : NULL;
        if (found)
            return arena_printf(arena, "%.*s", (int)strcspn(found + strlen(key), " "),
                                found + strlen(key));
    }
    const char *name = pe_ordinal_name(arena, library, ordinal);
    return name ? name : arena_printf(arena, "ord%u", ordinal);
}
