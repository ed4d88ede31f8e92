/* Headers of .npy files, as numpy.lib.format describes them. */
#include "harness/npy.h"
#include "tests/support/ptx.h"
#include "tests/support/shell.h"

#include <criterion/criterion.h>
#include <string.h>

static NpyHeader read_dictionary(int version, const char *dictionary)
{
    char bytes[256] = "\x93NUMPY";
    bytes[6] = (char)version;
    bytes[8] = (char)strlen(dictionary);
    memcpy(bytes + (version == 1 ? 10 : 12), dictionary, strlen(dictionary) + 1);
    return npy_read_header(ptx_arena()->trap, bytes, sizeof bytes);
}

static void read_version_1(void *dictionary)
{
    read_dictionary(1, dictionary);
}

Test(npy, keys_come_in_any_order_in_any_version)
{
    static const char TEXT[] = "{\"shape\":(3L,4L),\"fortran_order\":False,\"descr\":\"<f8\"}";
    NpyHeader header = read_dictionary(2, TEXT);
    cr_expect_eq(header.size, 12 + strlen(TEXT));
    cr_expect_eq(header.data_size, 3 * 4 * 8);
    cr_expect_str_eq(header.layout.dtype, "<f8");
}

Test(npy, an_array_without_dimensions_has_one_element)
{
    cr_expect_eq(
        read_dictionary(1, "{'descr': '<i2', 'fortran_order': False, 'shape': ()}").data_size, 2);
}

Test(npy, what_a_kernel_would_misread_is_refused)
{
    static char *const CASES[][2] = {
        {"{'descr': '>f4', 'fortran_order': False, 'shape': (2,)}", "big-endian"},
        {"{'descr': '<f4', 'fortran_order': True, 'shape': (2, 2)}", "Fortran order"},
        {"{'descr': '|O', 'fortran_order': False, 'shape': (2,)}", "plain numbers"},
        {"{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (2,)}", "plain numbers"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (-2,)}", "damaged"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", "damaged"},
        {"{'descr': '<f4', 'fortran_order': False}", "no 'shape'"},
    };
    for (size_t i = 0; i < LENGTH(CASES); i++) {
        const char *message = ptx_failure(read_version_1, CASES[i][0]);
        expect_within(message ? message : "", CASES[i][1]);
    }
}
