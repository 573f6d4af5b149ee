format: 1
guard: []
workloads:
  sim:
    run: [python, -S, sim.py]
    inputs: [sim.py, dot.png]
    cases: {SEED: [1, 2]}
    vary: {WORKERS: [1, 12]}
    tools:
      python: {run: [python, --version], version: "3"}
    controls:
      flip: {expect: differs from the oracle}
    captures: [dot.png]
    speed:
      ticks:
        baseline: {env: {TICKS: 3}}
        sizes: {SIZE: [8]}
        pairs: 1
        min_speedup: 2
