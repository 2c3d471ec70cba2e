/* The guard is a pure function: nothing here opens a socket. */
#include "common/rules/address.h"

#include "common/rules/url.h"
#include "tests/unit/expect.h"

/* Judges each of a list of hosts as a webhook's URL would bring it. */
static void expect_verdict(const char *hosts, const char *exempt_list, bool allowed)
{
    struct networks *exempt = exempt_list ? networks_parse(exempt_list, NULL) : NULL;
    assert_true(!exempt_list || exempt);
    g_auto(GStrv) list = g_strsplit(hosts, " ", -1);
    for (char **host = list; *host; host++) {
        g_autofree char *text = g_strconcat("https://", *host, "/hook", NULL);
        g_autoptr(url_t) url = url_parse(text, NULL);
        struct ip_address address;
        if (!url || !ip_parse(url->host, &address))
            fail_msg("%s was not read as an address", *host);
        else if (ip_is_allowed(&address, exempt) != allowed)
            fail_msg("%s should be %s", *host, allowed ? "allowed" : "blocked");
    }
    networks_free(exempt);
}

TEST(each_reserved_ipv4_range_is_blocked_to_its_edges)
{
    static const char *const table[][2] = {
        /* first and last inside; the neighbours outside */
        {"0.0.0.0 0.255.255.255", "1.0.0.0"},
        {"10.0.0.0 10.255.255.255", "9.255.255.255 11.0.0.0"},
        {"100.64.0.0 100.127.255.255", "100.63.255.255 100.128.0.0"},
        {"127.0.0.0 127.255.255.255", "126.255.255.255 128.0.0.0"},
        {"168.63.129.16", "168.63.129.15 168.63.129.17"},
        {"169.254.0.0 169.254.255.255", "169.253.255.255 169.255.0.0"},
        {"172.16.0.0 172.31.255.255", "172.15.255.255 172.32.0.0"},
        {"192.0.0.0 192.0.0.255", "191.255.255.255 192.0.1.0"},
        {"192.0.2.0 192.0.2.255", "192.0.1.255 192.0.3.0"},
        {"192.88.99.0 192.88.99.255", "192.88.98.255 192.88.100.0"},
        {"192.168.0.0 192.168.255.255", "192.167.255.255 192.169.0.0"},
        {"198.18.0.0 198.19.255.255", "198.17.255.255 198.20.0.0"},
        {"198.51.100.0 198.51.100.255", "198.51.99.255 198.51.101.0"},
        {"203.0.113.0 203.0.113.255", "203.0.112.255 203.0.114.0"},
        {"224.0.0.0 240.0.0.0 255.255.255.255", "223.255.255.255"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        expect_verdict(table[i][0], NULL, false);
        expect_verdict(table[i][1], NULL, true);
    }
}

TEST(only_global_ipv6_is_allowed)
{
    expect_verdict("[::] [::1] [fe80::1] [fec0::1] [fc00::1] [fd12::1] [ff02::1] [100::1] "
                   "[1fff:ffff::] [4000::] [5f00::1] [2001::1] [2001:1ff:ffff::] [2001:db8::1] "
                   "[3fff::] [3fff:fff::]",
                   NULL, false);
    expect_verdict("[2000::] [2001:200::] [2001:db7::] [2001:db9::] [2a00::1] [3fff:1000::]", NULL,
                   true);
}

TEST(ipv4_inside_ipv6_is_judged_as_ipv4)
{
    expect_verdict("[::ffff:127.0.0.1] [::ffff:a00:1] [64:ff9b::10.0.0.1] [64:ff9b::a9fe:1] "
                   "[2002:7f00:1::] [2002:c0a8:101::1]",
                   NULL, false);
    expect_verdict("[::ffff:11.0.0.1] [64:ff9b::11.0.0.1] [2002:b00:1::1]", NULL, true);
    /* Deprecated and site-local embeddings are blocked whatever they hold. */
    expect_verdict("[::11.0.0.1] [::ffff:0:11.0.0.1] [64:ff9b:1::b00:1]", NULL, false);
}

TEST(odd_spellings_hide_nothing)
{
    const char *loopback = "127.1 127.0.1 2130706433 0x7f000001 0X7F.1 0177.0.0.1 017700000001 "
                           "0x7f.0x0.0x0.0x1 127.000.000.001 %31%32%37.0.0.1 １２７.０.０.１ "
                           "127。0。0。1 ０ｘ７ｆ.1 [0:0:0:0:0:FFFF:7F00:0001] "
                           "a.example@127.0.0.1 a.example:443@127.1:80 127.0.0.1#@a.example";
    expect_verdict(loopback, NULL, false);
    expect_verdict(loopback, "127.0.0.1", true);
    expect_verdict("0 0x0 012.1 192.168.257", NULL, false);
}

TEST(an_exemption_covers_its_network_and_no_more)
{
    const char *exempt = "10.1.0.0/17, 192.168.1.7,fd00:1::/33, 172.16.5.9/24";
    expect_verdict("10.1.0.0 10.1.127.255 [::ffff:10.1.0.1] 192.168.1.7 [fd00:1:7fff::] 172.16.5.1 "
                   "11.0.0.1",
                   exempt, true);
    expect_verdict("10.1.128.0 10.0.255.255 192.168.1.6 [fd00:1:8000::] [64:ff9b::10.1.0.1]",
                   exempt, false);
    expect_verdict("10.0.0.1", "::/0", false);
    expect_verdict("[::1]", "::/0", true);
    expect_verdict("[::1]", "0.0.0.0/0", false);
    expect_verdict("10.0.0.1", "0.0.0.0/0", true);
}

TEST(a_bad_network_is_quoted)
{
    static const char *const bad[] = {"10.0.0.0/33", "::/129",      "10.0.0.0/", "10/8",
                                      "a.example",   "10.0.0.0/-1", "010.0.0.0", "10.0.0.0/8/8"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        GError *error = NULL;
        g_autofree char *list = g_strconcat("127.0.0.0/8,", bad[i], NULL);
        assert_null(networks_parse(list, &error));
        expect_error(&error, bad[i]);
    }
}

TEST(listen_addresses_are_read)
{
    static const char *const table[][2] = {{"127.0.0.2:80", "127.0.0.2"},
                                           {"localhost:80", "127.0.0.1"},
                                           {":80", "0.0.0.0"},
                                           {"[::1]:80", "::1"}};
    struct sockaddr_storage socket;
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        struct ip_address address;
        assert_true(listen_address_parse(table[i][0], &socket, NULL));
        assert_true(ip_from_socket((struct sockaddr *)&socket, &address));
        assert_string_equal(ip_format(&address).text, table[i][1]);
        assert_int_equal(ntohs(((struct sockaddr_in *)&socket)->sin_port), 80);
    }
    static const char *const bad[] = {"", "80", ":", ":65536", "::1:80", "[:80", "a.example:80"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(listen_address_parse(bad[i], &socket, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_reserved_ipv4_range_is_blocked_to_its_edges),
        cmocka_unit_test(only_global_ipv6_is_allowed),
        cmocka_unit_test(ipv4_inside_ipv6_is_judged_as_ipv4),
        cmocka_unit_test(odd_spellings_hide_nothing),
        cmocka_unit_test(an_exemption_covers_its_network_and_no_more),
        cmocka_unit_test(a_bad_network_is_quoted),
        cmocka_unit_test(listen_addresses_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
