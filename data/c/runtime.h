// What gcc and clang call by themselves, for C and for C++.

// A complex number is returned as a struct of its parts would be.
struct complex_float {
    float real, imaginary;
};

struct complex_double {
    double real, imaginary;
};

_Noreturn void __stack_chk_fail(void);

#if WIDE
__int128 __divti3(__int128 a, __int128 b);
__int128 __modti3(__int128 a, __int128 b);
__int128 __multi3(__int128 a, __int128 b);
__int128 __divmodti4(__int128 a, __int128 b, __int128 *remainder);
unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b);
unsigned __int128 __umodti3(unsigned __int128 a, unsigned __int128 b);
unsigned __int128 __udivmodti4(unsigned __int128 a, unsigned __int128 b,
                               unsigned __int128 *remainder);
__int128 __fixsfti(float a);
__int128 __fixdfti(double a);
__int128 __fixxfti(long double a);
unsigned __int128 __fixunssfti(float a);
unsigned __int128 __fixunsdfti(double a);
unsigned __int128 __fixunsxfti(long double a);
float __floattisf(__int128 a);
double __floattidf(__int128 a);
long double __floattixf(__int128 a);
float __floatuntisf(unsigned __int128 a);
double __floatuntidf(unsigned __int128 a);
long double __floatuntixf(unsigned __int128 a);
#endif
int __popcountdi2(uint64_t a);
int __paritydi2(uint64_t a);
int __clrsbdi2(int64_t a);
int __addvsi3(int a, int b);
int __subvsi3(int a, int b);
int __mulvsi3(int a, int b);
int __negvsi2(int a);
int64_t __addvdi3(int64_t a, int64_t b);
int64_t __subvdi3(int64_t a, int64_t b);
int64_t __mulvdi3(int64_t a, int64_t b);
int64_t __negvdi2(int64_t a);
float __powisf2(float x, int n);
double __powidf2(double x, int n);
long double __powixf2(long double x, int n);
#if !NARROW_X86
struct complex_float __mulsc3(float a, float b, float c, float d);
struct complex_float __divsc3(float a, float b, float c, float d);
#endif
struct complex_double __muldc3(double a, double b, double c, double d);
struct complex_double __divdc3(double a, double b, double c, double d);

_Noreturn void _Unwind_Resume(void *exception);
void *__cxa_allocate_exception(size_t size);
void __cxa_free_exception(void *exception);
_Noreturn void __cxa_throw(void *exception, void *type, void (*destroy)(void *));
_Noreturn void __cxa_rethrow(void);
_Noreturn void __cxa_bad_cast(void);
_Noreturn void __cxa_bad_typeid(void);
_Noreturn void __cxa_pure_virtual(void);
_Noreturn void __cxa_throw_bad_array_new_length(void);
void *__cxa_begin_catch(void *exception);
void __cxa_end_catch(void);
int __cxa_guard_acquire(void *guard SPAN(8));
void __cxa_guard_release(void *guard SPAN(8));
void __cxa_guard_abort(void *guard SPAN(8));
void *_Znwm(size_t size);
void *_Znam(size_t size);
void _ZdlPv(void *block);
void _ZdaPv(void *block);
void _ZdlPvm(void *block, size_t size);
void _ZdaPvm(void *block, size_t size);
_Noreturn void _ZSt9terminatev(void);
_Noreturn void _ZSt17__throw_bad_allocv(void);
_Noreturn void _ZSt16__throw_bad_castv(void);
_Noreturn void _ZSt25__throw_bad_function_callv(void);
_Noreturn void _ZSt28__throw_bad_array_new_lengthv(void);
_Noreturn void _ZSt19__throw_logic_errorPKc(const char *message);
_Noreturn void _ZSt20__throw_length_errorPKc(const char *message);
_Noreturn void _ZSt20__throw_out_of_rangePKc(const char *message);
_Noreturn void _ZSt24__throw_invalid_argumentPKc(const char *message);
_Noreturn void _ZSt24__throw_out_of_range_fmtPKcz(const char *format PRINTF, ...);
_Noreturn void _ZSt20__throw_system_errori(int error);
_Noreturn void _ZSt21__throw_runtime_errorPKc(const char *message);
_Noreturn void _ZSt21__glibcxx_assert_failPKciS0_S0_(const char *file, int line,
                                                     const char *function, const char *condition);
_Noreturn void _ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE(void *exception);
_Noreturn void __cxa_call_unexpected(void *exception);
_Noreturn void __cxa_deleted_virtual(void);
void *__cxa_get_exception_ptr(void *exception);
void *__dynamic_cast(const void *object, const void *from, const void *to, ptrdiff_t hint);

#if NARROW
void *_Znwj(size_t size);
void *_Znaj(size_t size);
void _ZdlPvj(void *block, size_t size);
void _ZdaPvj(void *block, size_t size);
int64_t __divdi3(int64_t a, int64_t b);
int64_t __moddi3(int64_t a, int64_t b);
int64_t __muldi3(int64_t a, int64_t b);
int64_t __divmoddi4(int64_t a, int64_t b, int64_t *remainder);
uint64_t __udivdi3(uint64_t a, uint64_t b);
uint64_t __umoddi3(uint64_t a, uint64_t b);
uint64_t __udivmoddi4(uint64_t a, uint64_t b, uint64_t *remainder);
int64_t __ashldi3(int64_t a, int count);
int64_t __ashrdi3(int64_t a, int count);
uint64_t __lshrdi3(uint64_t a, int count);
int __popcountsi2(unsigned a);
int __paritysi2(unsigned a);
int __clzdi2(uint64_t a);
int __ctzdi2(uint64_t a);
int __ffsdi2(uint64_t a);
#endif

#if NARROW_X86
int64_t __fixsfdi(float a);
int64_t __fixdfdi(double a);
int64_t __fixxfdi(long double a);
uint64_t __fixunssfdi(float a);
uint64_t __fixunsdfdi(double a);
uint64_t __fixunsxfdi(long double a);
float __floatundisf(uint64_t a);
double __floatundidf(uint64_t a);
#endif
