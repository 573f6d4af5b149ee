/* Counts the primes below LIMIT in two ways, and speaks stepseal's protocol with libc alone. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static long by_division(long limit) {
    long count = 0;
    for (long n = 2; n < limit; n++) {
        long d = 2;
        while (d * d <= n && n % d) d++;
        count += d * d > n;
    }
    return count;
}

static long by_sieve(long limit, long block) {
    char *struck = malloc(block);
    long count = 0;
    for (long low = 2; low < limit; low += block) {
        long high = low + block < limit ? low + block : limit;
        memset(struck, 0, block);
        for (long d = 2; d * d < high; d += 1 + (d > 2)) {
            long first = (low + d - 1) / d * d;
            for (long n = first > d * d ? first : d * d; n < high; n += d) struck[n - low] = 1;
        }
        for (long n = low; n < high; n++) count += !struck[n - low];
    }
    free(struck);
    return count;
}

static FILE *open_named_by(const char *variable) {
    return getenv(variable) ? fopen(getenv(variable), "w") : stdout;
}

int main(int argc, char **argv) {
    if (argc != 4) return fputs("usage: primes sieve|division LIMIT BLOCK\n", stderr), 2;
    long limit = atol(argv[2]);

    clock_t start = clock();
    long count = strcmp(argv[1], "sieve") ? by_division(limit) : by_sieve(limit, atol(argv[3]));
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;

    if (getenv("STEPSEAL_CONTROL")) count++;
    if (count != by_division(limit)) return fputs("the count differs from the oracle\n", stderr), 1;

    fprintf(open_named_by("STEPSEAL_RESULTS"), "{\"primes\": %ld}\n", count);
    if (getenv("TIMED")) fprintf(open_named_by("STEPSEAL_MEASUREMENTS"), "{\"seconds\": %f}\n", seconds);
    return 0;
}
