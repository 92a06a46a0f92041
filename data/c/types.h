// Types that several headers share.

typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef int int32_t;
typedef long clock_t;
typedef long time_t;
typedef unsigned wint_t;
typedef struct _IO_FILE FILE;

// Where long has 4 bytes.
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef long long intmax_t;
typedef unsigned long long uintmax_t;
