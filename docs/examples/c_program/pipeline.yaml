format: 1

workloads:
  primes:
    inputs: [primes.c]
    tools:
      cc: {run: [cc, --version]}
    prepare: [cc, -O2, -o, "${STEPSEAL_BUILD}/primes", primes.c]
    run: ["${STEPSEAL_BUILD}/primes", "${METHOD}", "${LIMIT}", "${BLOCK}"]
    env: {METHOD: sieve}
    cases: {LIMIT: [100, 100000]}
    vary: {BLOCK: [32768, 7]}
    draw:
      ranges:
        LIMIT: {min: 0, max: 50000}
    controls:
      off_by_one: {expect: differs from the oracle}
    speed:
      sieve:
        baseline: {env: {METHOD: division, TIMED: 1}}
        candidate: {env: {METHOD: sieve, TIMED: 1}}
        sizes: {LIMIT: [200000, 400000]}
        pairs: 3
        min_speedup: 2
