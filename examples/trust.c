// Lists the functions of a file whose C agrees with their machine code.
//
//     cc trust.c $(pkg-config --cflags --libs assay) -o trust && ./trust lib.so
#include <assay/verify.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: trust FILE\n", stderr);
        return ASSAY_ERROR;
    }
    AssayError error;
    AssayFile *file = NULL;
    AssayVerification *result = NULL;
    AssayStatus status = assay_open(argv[1], 0, &file, &error);
    if (status != ASSAY_ERROR)
        status = assay_verify(file, &(AssayVerifyOptions){0}, &result, &error);
    if (status == ASSAY_ERROR)
        fprintf(stderr, "%s\n", error.message);
    for (size_t i = 0; result && i < assay_verification_count(result); i++) {
        const AssayVerifiedFunction *function = assay_verification_function(result, i);
        if (function->verdict == ASSAY_AGREES)
            puts(function->name);
    }
    assay_verification_free(result);
    assay_close(file);
    return (int)status;
}
