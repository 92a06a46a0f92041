// Digests and signatures, by OpenSSL.
#include "inspect/module/module.h"

#include <openssl/err.h>
#include <openssl/pkcs7.h>
#include <openssl/x509v3.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PKCS7, PKCS7_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509_SIG, X509_SIG_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD, EVP_MD_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)

// The system's policy on algorithms is for secrets, and must not change a file's report.
static void start(void) {
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
}

Digest module_digest(const char *algorithm, const Reader *pieces, size_t count) {
    start();
    Digest digest = {0};
    g_autoptr(EVP_MD) kind = EVP_MD_fetch(NULL, algorithm, NULL);
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
    if (!kind || !EVP_DigestInit_ex(context, kind, NULL))
        return digest;
    for (size_t i = 0; i < count; i++)
        EVP_DigestUpdate(context, pieces[i].at, reader_left(&pieces[i]));
    EVP_DigestFinal_ex(context, digest.bytes, &digest.size);
    return digest;
}

static json_t *name_text(const X509_NAME *name) {
    g_autoptr(BIO) out = BIO_new(BIO_s_mem());
    X509_NAME_print_ex(out, name, 0, XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
    BIO_write(out, "", 1);
    char *text;
    BIO_get_mem_data(out, &text);
    return module_text(text);
}

static json_t *time_text(const ASN1_TIME *time) {
    struct tm parts;
    char text[32];
    return ASN1_TIME_to_tm(time, &parts) && strftime(text, sizeof text, "%FT%TZ", &parts)
               ? json_string(text)
               : json_null();
}

static json_t *hex_text(const ASN1_STRING *bytes) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < ASN1_STRING_length(bytes); i++)
        g_string_append_printf(text, "%02x", ASN1_STRING_get0_data(bytes)[i]);
    return json_string(text->str);
}

static void describe_signer(PKCS7 *signed_data, json_t *result) {
    STACK_OF(X509) *signers = PKCS7_get0_signers(signed_data, NULL, 0);
    X509 *signer = sk_X509_value(signers, 0);
    if (signer)
        json_object_update_new(result,
                               json_pack("{so so so so so sb}", "signer",
                                         name_text(X509_get_subject_name(signer)), "issuer",
                                         name_text(X509_get_issuer_name(signer)), "serial",
                                         hex_text(X509_get0_serialNumber(signer)), "not_before",
                                         time_text(X509_get0_notBefore(signer)), "not_after",
                                         time_text(X509_get0_notAfter(signer)), "self_signed",
                                         X509_self_signed(signer, 0) == 1));
    sk_X509_free(signers);
}

// Takes one element of DER, and gives its content.
static Reader take_element(Reader *from) {
    const unsigned char *at = from->at;
    long size;
    int tag, class;
    if (!at || ASN1_get_object(&at, &size, &tag, &class, (long)reader_left(from)) & 0x80)
        return reader_over(NULL, 0);
    from->at = at + size;
    return reader_over(at, (size_t)size);
}

// Authenticode signs the inside of a sequence, whose second element is the file's digest.
static bool read_authenticode(const PKCS7 *inner, Reader *content, json_t *result) {
    char type[32];
    if (!inner || OBJ_obj2txt(type, sizeof type, inner->type, 1) <= 0 ||
        strcmp(type, "1.3.6.1.4.1.311.2.1.4") != 0 || !inner->d.other ||
        inner->d.other->type != V_ASN1_SEQUENCE)
        return false;
    const ASN1_STRING *sequence = inner->d.other->value.sequence;
    Reader whole = reader_over(sequence->data, (size_t)sequence->length);
    Reader rest = *content = take_element(&whole);
    if (!take_element(&rest).at)
        return false;
    g_autoptr(X509_SIG) claim = d2i_X509_SIG(NULL, &rest.at, (long)reader_left(&rest));
    if (!claim)
        return false;
    const X509_ALGOR *algorithm;
    const ASN1_OCTET_STRING *digest;
    X509_SIG_get0(claim, &algorithm, &digest);
    json_object_set_new(result, "algorithm",
                        json_string(OBJ_nid2sn(OBJ_obj2nid(algorithm->algorithm))));
    json_object_set_new(result, "digest", hex_text(digest));
    return true;
}

json_t *module_check_signed(Reader data, const Reader *detached) {
    start();
    ERR_clear_error();
    g_autoptr(PKCS7) signed_data = d2i_PKCS7(NULL, &data.at, (long)reader_left(&data));
    json_auto_t *result = json_object();
    Reader content = detached ? *detached : reader_over(NULL, 0);
    if (!signed_data || !PKCS7_type_is_signed(signed_data) || !signed_data->d.sign ||
        (!detached && !read_authenticode(signed_data->d.sign->contents, &content, result)))
        return NULL;
    g_autoptr(BIO) in = BIO_new_mem_buf(content.at, (int)reader_left(&content));
    // NOVERIFY leaves out only the chain, for which a Linux machine has no roots.
    bool verified =
        in && PKCS7_verify(signed_data, NULL, NULL, in, NULL, PKCS7_NOVERIFY | PKCS7_BINARY) == 1;
    json_object_set_new(result, "verified", json_boolean(verified));
    describe_signer(signed_data, result);
    return json_incref(result);
}
