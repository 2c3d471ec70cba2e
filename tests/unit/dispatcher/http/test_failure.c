#include "common/rules/names.h"
#include "dispatcher/http/failure.h"
#include "tests/unit/unit.h"

#include <errno.h>

enum blame {
    OURS,
    MISS, /* the endpoint's, but another of its addresses may be tried */
    THEIRS,
};

static void expect_blame(struct failure failure, enum blame blame,
                         Hookfleet__V1__AttemptError error)
{
    failure.message = "";
    g_autoptr(GString) detail = g_string_new(NULL);
    struct response response = failure_explain(&failure, detail);
    assert_int_equal(response.our_fault, blame == OURS);
    assert_int_equal(failure_is_miss(&failure), blame == MISS);
    assert_int_equal(response.error, error);
    assert_string_not_equal(response.detail, "");
}

TEST(a_lack_of_sockets_or_ports_is_ours)
{
    struct failure failure = {.code = CURLE_COULDNT_CONNECT};
    expect_blame(failure, MISS, ATTEMPT_ERROR(NETWORK));
    failure.socket_errno = EAFNOSUPPORT;
    expect_blame(failure, MISS, ATTEMPT_ERROR(NETWORK));
    failure.socket_errno = EMFILE;
    expect_blame(failure, OURS, ATTEMPT_ERROR(NETWORK));
    expect_blame((struct failure){.code = CURLE_COULDNT_CONNECT, .out_of_ports = true}, OURS,
                 ATTEMPT_ERROR(NETWORK));
}

TEST(a_proxy_is_ours_until_it_has_been_asked)
{
    struct failure failure = {.code = CURLE_OPERATION_TIMEDOUT, .has_proxy = true};
    expect_blame(failure, OURS, ATTEMPT_ERROR(TIMEOUT));
    failure.proxy_was_asked = true;
    expect_blame(failure, MISS, ATTEMPT_ERROR(TIMEOUT));
    failure.code = CURLE_RECV_ERROR;
    failure.proxy_answer = 407;
    expect_blame(failure, OURS, ATTEMPT_ERROR(NETWORK));
    failure.proxy_answer = 403;
    expect_blame(failure, MISS, ATTEMPT_ERROR(NETWORK));
}

TEST(a_wish_for_a_certificate_explains_only_a_wordless_close)
{
    struct failure failure = {.code = CURLE_GOT_NOTHING, .sends = 1, .tls.awaits_verdict = true};
    expect_blame(failure, THEIRS, ATTEMPT_ERROR(TLS));
    failure.has_heard = true;
    expect_blame(failure, THEIRS, ATTEMPT_ERROR(NETWORK));
    failure.has_heard = false;
    failure.code = CURLE_OPERATION_TIMEDOUT;
    expect_blame(failure, THEIRS, ATTEMPT_ERROR(TIMEOUT));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lack_of_sockets_or_ports_is_ours),
        cmocka_unit_test(a_proxy_is_ours_until_it_has_been_asked),
        cmocka_unit_test(a_wish_for_a_certificate_explains_only_a_wordless_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
