format: 1

workloads:
  walk:
    inputs: [walk.gd]
    tools:
      godot: {run: [godot, --version], version: "4"}
    run: [godot, --headless, -s, walk.gd]
    cases: {SEED: [1, 2]}
    vary: {LC_ALL: [C, de_DE.UTF-8]}
    expect: WALK_PASS       # Godot exits 0 when a script stops early,
    forbid: SCRIPT ERROR    # and when a function that it calls fails,
    timeout: 30             # and it hangs when _init fails
    controls:
      no_walls: {expect: left the room}
    captures: [walk.png]
