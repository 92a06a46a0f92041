// Windows, messages, input and drawing: user32.dll and gdi32.dll.

int WINAPI MessageBox_T(HWND owner, const TCHAR *text, const TCHAR *title, UINT type);
BOOL WINAPI MessageBeep(UINT type);
WORD WINAPI RegisterClass_T(const WNDCLASS_T *kind);
WORD WINAPI RegisterClassEx_T(const WNDCLASSEX_T *kind);
BOOL WINAPI UnregisterClass_T(const TCHAR *name, HINSTANCE instance);
HWND WINAPI CreateWindowEx_T(DWORD extended_style, const TCHAR *kind, const TCHAR *title,
                             DWORD style, int x, int y, int width, int height, HWND parent,
                             HMENU menu, HINSTANCE instance, void *argument);
BOOL WINAPI DestroyWindow(HWND window);
BOOL WINAPI ShowWindow(HWND window, int show);
BOOL WINAPI UpdateWindow(HWND window);
BOOL WINAPI EnableWindow(HWND window, BOOL enable);
BOOL WINAPI MoveWindow(HWND window, int x, int y, int width, int height, BOOL repaint);
BOOL WINAPI SetWindowPos(HWND window, HWND after, int x, int y, int width, int height, UINT flags);
BOOL WINAPI GetWindowRect(HWND window, RECT *rect);
BOOL WINAPI GetClientRect(HWND window, RECT *rect);
BOOL WINAPI ClientToScreen(HWND window, POINT *point);
BOOL WINAPI ScreenToClient(HWND window, POINT *point);
BOOL WINAPI InvalidateRect(HWND window, const RECT *rect, BOOL erase);
BOOL WINAPI IsWindow(HWND window);
BOOL WINAPI IsWindowVisible(HWND window);
BOOL WINAPI IsIconic(HWND window);
HWND WINAPI GetParent(HWND window);
HWND WINAPI GetWindow(HWND window, UINT relation);
HWND WINAPI GetDesktopWindow(void);
HWND WINAPI GetActiveWindow(void);
HWND WINAPI GetForegroundWindow(void);
BOOL WINAPI SetForegroundWindow(HWND window);
HWND WINAPI GetFocus(void);
HWND WINAPI SetFocus(HWND window);
HWND WINAPI SetCapture(HWND window);
BOOL WINAPI ReleaseCapture(void);
HWND WINAPI FindWindow_T(const TCHAR *kind, const TCHAR *title);
HWND WINAPI FindWindowEx_T(HWND parent, HWND after, const TCHAR *kind, const TCHAR *title);
BOOL WINAPI EnumWindows(WNDENUMPROC visit, LPARAM context);
BOOL WINAPI EnumChildWindows(HWND parent, WNDENUMPROC visit, LPARAM context);
DWORD WINAPI GetWindowThreadProcessId(HWND window, DWORD *pid);
int WINAPI GetClassName_T(HWND window, TCHAR *buffer SPAN(size), int size);
int WINAPI GetWindowText_T(HWND window, TCHAR *buffer SPAN(size), int size);
int WINAPI GetWindowTextLength_T(HWND window);
BOOL WINAPI SetWindowText_T(HWND window, const TCHAR *text);
LONG WINAPI GetWindowLong_T(HWND window, int index);
LONG WINAPI SetWindowLong_T(HWND window, int index, LONG value);
#if WIDE
intptr_t WINAPI GetWindowLongPtr_T(HWND window, int index);
intptr_t WINAPI SetWindowLongPtr_T(HWND window, int index, intptr_t value);
#endif

LRESULT WINAPI DefWindowProc_T(HWND window, UINT message, WPARAM wparam, LPARAM lparam);
LRESULT WINAPI CallWindowProc_T(WNDPROC procedure, HWND window, UINT message, WPARAM wparam,
                                LPARAM lparam);
LRESULT WINAPI SendMessage_T(HWND window, UINT message, WPARAM wparam, LPARAM lparam);
BOOL WINAPI PostMessage_T(HWND window, UINT message, WPARAM wparam, LPARAM lparam);
BOOL WINAPI PostThreadMessage_T(DWORD thread, UINT message, WPARAM wparam, LPARAM lparam);
void WINAPI PostQuitMessage(int status);
BOOL WINAPI GetMessage_T(MSG *message, HWND window, UINT first, UINT last);
BOOL WINAPI PeekMessage_T(MSG *message, HWND window, UINT first, UINT last, UINT flags);
BOOL WINAPI TranslateMessage(const MSG *message);
int WINAPI TranslateAccelerator_T(HWND window, HANDLE table, MSG *message);
LRESULT WINAPI DispatchMessage_T(const MSG *message);
BOOL WINAPI IsDialogMessage_T(HWND dialog, MSG *message);
UINT WINAPI RegisterWindowMessage_T(const TCHAR *name);
DWORD WINAPI MsgWaitForMultipleObjects(DWORD count, const HANDLE *objects SPAN(count), BOOL all,
                                       DWORD timeout, DWORD mask);
DWORD WINAPI WaitForInputIdle(HANDLE process, DWORD timeout);
uintptr_t WINAPI SetTimer(HWND window, uintptr_t id, UINT period,
                          void(WINAPI *callback)(HWND, UINT, uintptr_t, DWORD));
BOOL WINAPI KillTimer(HWND window, uintptr_t id);
HANDLE WINAPI SetWindowsHookEx_T(int kind, LRESULT(WINAPI *hook)(int, WPARAM, LPARAM),
                                 HINSTANCE module, DWORD thread);
LRESULT WINAPI CallNextHookEx(HANDLE hook, int code, WPARAM wparam, LPARAM lparam);
BOOL WINAPI UnhookWindowsHookEx(HANDLE hook);

intptr_t WINAPI DialogBoxParam_T(HINSTANCE instance, const TCHAR *name, HWND owner,
                                 DLGPROC procedure, LPARAM argument);
HWND WINAPI CreateDialogParam_T(HINSTANCE instance, const TCHAR *name, HWND owner,
                                DLGPROC procedure, LPARAM argument);
BOOL WINAPI EndDialog(HWND dialog, intptr_t result);
HWND WINAPI GetDlgItem(HWND dialog, int id);
UINT WINAPI GetDlgItemText_T(HWND dialog, int id, TCHAR *buffer SPAN(size), int size);
BOOL WINAPI SetDlgItemText_T(HWND dialog, int id, const TCHAR *text);
LRESULT WINAPI SendDlgItemMessage_T(HWND dialog, int id, UINT message, WPARAM wparam,
                                    LPARAM lparam);
BOOL WINAPI CheckDlgButton(HWND dialog, int id, UINT state);
UINT WINAPI IsDlgButtonChecked(HWND dialog, int id);
HMENU WINAPI GetMenu(HWND window);
HMENU WINAPI GetSubMenu(HMENU menu, int position);
HMENU WINAPI CreatePopupMenu(void);
BOOL WINAPI AppendMenu_T(HMENU menu, UINT flags, uintptr_t id, const TCHAR *text ANY);
BOOL WINAPI EnableMenuItem(HMENU menu, UINT id, UINT flags);
DWORD WINAPI CheckMenuItem(HMENU menu, UINT id, UINT flags);
BOOL WINAPI TrackPopupMenu(HMENU menu, UINT flags, int x, int y, int reserved, HWND window,
                           const RECT *rect);
BOOL WINAPI DestroyMenu(HMENU menu);
int WINAPI LoadString_T(HINSTANCE instance, UINT id, TCHAR *buffer, int size);
HANDLE WINAPI LoadIcon_T(HINSTANCE instance, const TCHAR *name);
HANDLE WINAPI LoadCursor_T(HINSTANCE instance, const TCHAR *name);
HANDLE WINAPI LoadAccelerators_T(HINSTANCE instance, const TCHAR *name);
HANDLE WINAPI LoadImage_T(HINSTANCE instance, const TCHAR *name, UINT type, int width, int height,
                          UINT flags);
BOOL WINAPI DestroyIcon(HANDLE icon);

short WINAPI GetKeyState(int key);
short WINAPI GetAsyncKeyState(int key);
BOOL WINAPI GetKeyboardState(BYTE *keys SPAN(256));
UINT WINAPI MapVirtualKey_T(UINT code, UINT mapping);
BOOL WINAPI RegisterHotKey(HWND window, int id, UINT modifiers, UINT key);
UINT WINAPI SendInput(UINT count, void *inputs SPAN(count, size), int size);
BOOL WINAPI GetCursorPos(POINT *point);
BOOL WINAPI SetCursorPos(int x, int y);
HANDLE WINAPI SetCursor(HANDLE cursor);
BOOL WINAPI GetLastInputInfo(void *info SPAN(8));
BOOL WINAPI OpenClipboard(HWND owner);
BOOL WINAPI CloseClipboard(void);
BOOL WINAPI EmptyClipboard(void);
HANDLE WINAPI GetClipboardData(UINT format);
HANDLE WINAPI SetClipboardData(UINT format, HANDLE data);
int WINAPI GetSystemMetrics(int index);
DWORD WINAPI GetSysColor(int index);
BOOL WINAPI SystemParametersInfo_T(UINT action, UINT number, void *data, UINT flags);
BOOL WINAPI ExitWindowsEx(UINT flags, DWORD reason);
HANDLE WINAPI GetProcessWindowStation(void);
BOOL WINAPI GetUserObjectInformation_T(HANDLE object, int index, void *info SPAN(size), DWORD size,
                                       DWORD *needed);
TCHAR *WINAPI CharNext_T(const TCHAR *s);
TCHAR *WINAPI CharUpper_T(TCHAR *s);
TCHAR *WINAPI CharLower_T(TCHAR *s);
int wsprintfA(char *buffer, const char *format PRINTF, ...);
int wsprintfW(wchar_t *buffer, const wchar_t *format, ...);
int WINAPI wvsprintf_T(TCHAR *buffer, const TCHAR *format, va_list args);

HDC WINAPI GetDC(HWND window);
int WINAPI ReleaseDC(HWND window, HDC context);
HDC WINAPI BeginPaint(HWND window, PAINTSTRUCT *paint);
BOOL WINAPI EndPaint(HWND window, const PAINTSTRUCT *paint);
int WINAPI FillRect(HDC context, const RECT *rect, HANDLE brush);
int WINAPI DrawText_T(HDC context, const TCHAR *text ANY, int length, RECT *rect, UINT format);
BOOL WINAPI TextOut_T(HDC context, int x, int y, const TCHAR *text SPAN(length), int length);
HDC WINAPI CreateCompatibleDC(HDC context);
HANDLE WINAPI CreateCompatibleBitmap(HDC context, int width, int height);
HANDLE WINAPI CreateSolidBrush(DWORD colour);
HANDLE WINAPI CreateFontIndirect_T(const void *font SPAN(92));
HANDLE WINAPI GetStockObject(int index);
HANDLE WINAPI SelectObject(HDC context, HANDLE object);
int WINAPI GetObject_T(HANDLE object, int size, void *buffer SPAN(size));
BOOL WINAPI DeleteObject(HANDLE object);
BOOL WINAPI DeleteDC(HDC context);
int WINAPI GetDeviceCaps(HDC context, int index);
DWORD WINAPI SetTextColor(HDC context, DWORD colour);
DWORD WINAPI SetBkColor(HDC context, DWORD colour);
int WINAPI SetBkMode(HDC context, int mode);
BOOL WINAPI BitBlt(HDC to, int x, int y, int width, int height, HDC from, int from_x, int from_y,
                   DWORD operation);
int WINAPI GetDIBits(HDC context, HANDLE bitmap, UINT first, UINT count, void *bits, void *info,
                     UINT usage);
