# yaml-language-server: $schema=schemas/pipeline.schema.json
# The sample project. docs/pipeline.md explains each key.
format: 1
install_to: game/models
credits: game/CREDITS.md

classes:
  rock:
    kind: scenery
    triangles: {target: 800, cap: 1500}
    lods: [0.5]
  tree:
    kind: scenery
    triangles: {target: 1200, cap: 2500}
    size: {max: [8, 10, 8]}
    lods: [0.5]
  bust:
    kind: scenery
    triangles: {target: 800, cap: 1500}
    sockets: [hat]
  character:
    kind: character
    triangles: {target: 2500, cap: 4000}
    sockets: [hand_l, hand_r]
    size: {min: [0.4, 1, 0.2], max: [2, 2.8, 1.5]}
    limits: {materials: 4}
    lods: [0.5]
  weapon:
    kind: held
    triangles: {target: 500, cap: 1000}
    sockets: [grip]
    clips: {wearer: orc, socket: hand_r, animations: [idle, walk, attack]}

models:
  boulder:
    class: rock
    spec: models/boulder.spec.json
    brief: A mossy boulder to take cover behind.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The first rock.}
  arch:
    class: rock
    spec: models/arch.spec.json
    brief: A stone arch over the path to the camp.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The first landmark.}
  litter:
    class: rock
    spec: models/litter.spec.json
    brief: Loose stones for the edges of paths.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The ground was bare.}
  oak:
    class: tree
    spec: models/oak.spec.json
    brief: A broad tree for the meadow.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The first tree.}
  birch:
    class: tree
    spec: models/birch.spec.json
    brief: A slim, pale tree for the river bank.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The river bank had no trees.}
  pine:
    class: tree
    spec: models/pine.spec.json
    brief: A conifer for the high ground.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The high ground had no trees.}
  dwarf_bust:
    class: bust
    spec: models/dwarf_bust.spec.json
    brief: A painted bust for the hall.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The hall had no ornament.}
  villager:
    class: character
    spec: models/villager.spec.json
    brief: A villager who walks the square.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The first villager.}
  orc:
    class: character
    spec: models/orc.spec.json
    brief: The plain orc that every themed orc starts from.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The first orc.}
  orc_raider:
    class: character
    spec: models/orc_raider.spec.json
    brief: An armoured orc for the front line.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: It fights beside the plain orc.}
  orc_shaman:
    class: character
    spec: models/orc_shaman.spec.json
    brief: An orc who casts from behind the line.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: It fights beside the plain orc.}
  longsword:
    class: weapon
    spec: models/longsword.spec.json
    brief: A straight sword taken from a knight.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The first sword.}
  dagger:
    class: weapon
    spec: models/dagger.spec.json
    brief: A short blade for scouts.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: Scouts had no weapon.}
  scimitar:
    class: weapon
    spec: models/scimitar.spec.json
    brief: A curved sword for riders.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: Riders had no weapon.}
  void_blade:
    class: weapon
    spec: models/void_blade.spec.json
    brief: The chieftain's glowing sword.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The first unique weapon.}
  cleaver:
    class: weapon
    spec: models/cleaver.spec.json
    brief: A crude chopper for the camp's cook.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The cook had no weapon.}
  hand_axe:
    class: weapon
    spec: models/hand_axe.spec.json
    brief: A light axe for the rank and file.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The first axe.}
  battle_axe:
    class: weapon
    spec: models/battle_axe.spec.json
    brief: A double axe that takes over from the hand axe on raiders.
    author: stepseal
    licence: CC0-1.0
    replaces: {model: hand_axe}
  war_hammer:
    class: weapon
    spec: models/war_hammer.spec.json
    brief: A hammer for breaking gates.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The first hammer.}
  mace:
    class: weapon
    spec: models/mace.spec.json
    brief: A flanged mace for use against armour.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The first mace.}
  club:
    class: weapon
    spec: models/club.spec.json
    brief: A spiked club for the youngest orcs.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The first club.}
  spear:
    class: weapon
    spec: models/spear.spec.json
    brief: A long spear for sentries.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: Sentries had no weapon.}
  staff:
    class: weapon
    spec: models/staff.spec.json
    brief: The shaman's staff, with a glowing crystal.
    author: stepseal
    licence: CC0-1.0
    replaces: {nothing: The shaman had no weapon.}

tiers:
  fast:
    kernels:
      run: [python, -m, pytest, -q, tests/kernels]
      inputs: [kernels, tasks, tests/kernels, src]
    lint:
      run: [python, -m, ruff, check, kernels, tasks]
      inputs: [kernels, tasks, pyproject.toml]
  medium:
    install:
      run: [python, -m, doit, install]
    game:
      run: [python, -m, tasks.game]
      needs: [install]
      inputs: [game, "tasks/{game,godot,stages}.py", tasks/labs]
      expect: SMOKE_PASS
      forbid: "ERROR:"
      hint: Install Godot 4, or name it in STEPSEAL_GODOT.
    samples:
      run: [python, -m, tasks.samples]
      needs: [install]
      expect: SAMPLES_PASS
      hint: Install Godot 4, or name it in STEPSEAL_GODOT.
    godot:
      run: [python, -m, pytest, -q, -m, godot and not corpus]
      needs: [install]
      hint: Install Godot 4, or name it in STEPSEAL_GODOT.
    browser:
      run: [python, -m, pytest, -q, -m, browser]
      hint: Install Chromium, or name it in STEPSEAL_CHROMIUM.
  full:
    ranges:
      run: [python, -m, stepseal, ranges]
    camp:
      run: [python, -m, tasks.camp]
      needs: [install]
      inputs: [game, "tasks/{camp,godot,stages}.py", tasks/labs]
      expect: CAMP_PASS
      hint: Install Godot 4, or name it in STEPSEAL_GODOT. Linux needs Xvfb too.

workloads:
  cavern:
    run: [python, -m, tasks.cavern]
    inputs:
      - "{kernels,tasks}/__init__.py"
      - kernels/{common,cavern}/*.py
      - tasks/cavern/{__init__,__main__,background,baking,parity,parts,probes,waiting}.py
    cases: {CAMPAIGN: [kernel, bake]}
    vary: {WORKSPACE: [fresh, used]}
    draw:
      count: 2
      ranges:
        SEED: {min: 0, max: 4294967295}
        WIDTH: {min: 64, max: 128}
        HEIGHT: {min: 48, max: 96}
        FILL: {min: 42, max: 50}
    controls:
      flipped_cell: {expect: cells differ from the oracle}
      flipped_flag: {expect: flags differ from the oracle}
      write_before_check: {expect: a refusal changed state}
      ignored_cancel: {expect: a cancelled request was published}
      leaked_workspace: {expect: the worker leaked}
      torn_asset: {expect: the last valid asset was lost, env: {CAMPAIGN: bake}}
    parallel: true

  cavern-speed:
    run: [python, -m, tasks.cavern.speed]
    inputs:
      - "{kernels,tasks}/__init__.py"
      - kernels/common/{__init__,ledger,limits}.py
      - kernels/cavern/{__init__,generator,kernel,oracle,rules,workspace}.py
      - tasks/{timing,cavern/__init__,cavern/speed}.py
    speed:
      against_python:
        baseline: {env: {ARM: python}}
        candidate: {env: {ARM: kernel}}
        sizes: {SIZE: [512, 1024]}
        pairs: 3
        min_speedup: 100

  lab-cavern:
    prepare: [python, -m, tasks.labs.project]
    run: [python, -m, tasks.cavern.lab]
    inputs:
      - game/**/*.{cfg,gd,gdshader,godot,svg,tres,tscn}
      - native/*.{c,h}
      - "{kernels,tasks}/__init__.py"
      - kernels/{bunny,cavern,common,logistics}/*.py
      - tasks/{godot,stages}.py
      - tasks/{labs,native}/**/*.py
      - tasks/cavern/{__init__,lab,lab_faults,probes}.py
    tools:
      godot: {run: [python, -m, tasks.godot], version: "4"}
    cases: {CAMPAIGN: [scenes, parity, background, bake, editor, baked_play]}
    controls:
      no_collision: {expect: walked into a wall}
      open_exit: {expect: the exit opened before the last marker}
      one_batch: {expect: one frame installed}
      unaccepted_grid: {expect: another grid is accepted}
      unsaved_candidates: {expect: the saved candidates did not come back}
      wrong_grid: {expect: cells differ from the oracle, env: {CAMPAIGN: parity}}
      unchecked_mask: {expect: "process_mask gave error .*, not 9", env: {CAMPAIGN: parity}}
      ignored_cancel: {expect: a cancelled request was published, env: {CAMPAIGN: background}}
      leaked_workspace: {expect: a freed generator leaked, env: {CAMPAIGN: background}}
      published_on_cancel: {expect: the last valid asset was lost, env: {CAMPAIGN: bake}}
      no_reload: {expect: the library did not reload, env: {CAMPAIGN: editor}}
      stale_bake: {expect: the baked cave is stale, env: {CAMPAIGN: baked_play}}
      leaked_owner: {expect: "NATIVE_UNLOADED owners=[1-9]", env: {CAMPAIGN: baked_play}}
      engine_error: {expect: Godot reported an error, env: {CAMPAIGN: baked_play}}
    captures: [walk.webp, win.jpg, shape.jpg, lab.jpg]
    parallel: true
    speed:
      against_gdscript:
        baseline: {env: {CAMPAIGN: speed, ARM: gdscript}}
        candidate: {env: {CAMPAIGN: speed, ARM: native}}
        sizes: {SIZE: [512, 1024]}
        pairs: 3
        min_speedup: 100
      submit_and_poll:                    # under 1% of the time of the cave itself
        baseline: {env: {CAMPAIGN: speed, ARM: native}}
        candidate: {env: {CAMPAIGN: speed, ARM: background}}
        sizes: {SIZE: [1024]}
        pairs: 3
        min_speedup: 100

  bunny:
    run: [python, -m, tasks.bunny]
    inputs:
      - "{kernels,tasks}/__init__.py"
      - kernels/{common,bunny}/*.py
      - tasks/bunny/{__init__,__main__,campaigns,checks,faults}.py
    cases: {COUNT: [1000, 10000]}
    draw:
      count: 2
      ranges:
        SEED: {min: 0, max: 4294967295}
        COUNT: {min: 1, max: 500}
        SPEED: {min: 0, max: 16, decimals: 3}
        GRAVITY: {min: -10000, max: 10000, decimals: 1}
    controls:
      flipped_bit: {expect: differs from its replay, env: {COUNT: 100}}
      dirty_padding: {expect: is packed wrongly, env: {COUNT: 100}}
      capacity_dependence: {expect: depend on the capacity, env: {COUNT: 100}}
      allocating_step: {expect: a warm step allocated, env: {COUNT: 100}}
      restarting_retune: {expect: differs from its replay, env: {COUNT: 100}}
      leaked_block: {expect: bytes were left, env: {COUNT: 100}}
    parallel: true

  bunny-speed:
    run: [python, -m, tasks.bunny.speed]
    inputs:
      - "{kernels,tasks}/__init__.py"
      - kernels/{common,bunny}/*.py
      - tasks/{timing,bunny/__init__,bunny/speed}.py
    speed:
      against_oracle:
        baseline: {env: {ARM: oracle}}
        candidate: {env: {ARM: compiled_whole_buffer}}
        sizes: {COUNT: [1000, 10000]}
        pairs: 3
        min_speedup: 20
      one_call_a_frame:
        baseline: {env: {ARM: compiled_per_bunny}}
        candidate: {env: {ARM: compiled_whole_buffer}}
        pairs: 3
        min_speedup: 15

  lab-bunny:
    prepare: [python, -m, tasks.labs.project]
    run: [python, -m, tasks.bunny.lab]
    inputs:
      - game/**/*.{cfg,gd,gdshader,godot,svg,tres,tscn}
      - native/*.{c,h}
      - "{kernels,tasks}/__init__.py"
      - kernels/{bunny,cavern,common,logistics}/*.py
      - tasks/{godot,stages}.py
      - tasks/{labs,native}/**/*.py
      - tasks/bunny/{__init__,lab,lab_faults}.py
    tools:
      godot: {run: [python, -m, tasks.godot], version: "4"}
    cases: {CAMPAIGN: [controls, arms, refusals]}
    controls:
      restarting_retune: {expect: "retuned: bunny .* differs from its replay"}
      live_preset: {expect: "reset after an edit: bunny .* differs"}
      leaked_arm: {expect: left a population behind}
      flipped_bit: {expect: differs from its replay, env: {CAMPAIGN: arms, COUNT: 50}}
      unsent_buffer: {expect: the engine holds bunny .* wrongly, env: {CAMPAIGN: arms, COUNT: 50}}
      upside_down: {expect: draws another picture, env: {CAMPAIGN: arms, COUNT: 50}}
      unchecked_index: {expect: "advance_one gave error 0, not 5", env: {CAMPAIGN: refusals}}
    captures: [play.jpg]
    parallel: true
    speed:
      against_gdscript:
        baseline: {env: {CAMPAIGN: speed, ARM: gdscript_buffer}}
        candidate: {env: {CAMPAIGN: speed, ARM: native_buffer}}
        sizes: {COUNT: [10000]}
        pairs: 3
        min_speedup: 10

  logistics:
    run: [python, -m, tasks.logistics]
    inputs:
      - "{kernels,tasks}/__init__.py"
      - kernels/{common,logistics}/*.py
      - tasks/logistics/{__init__,__main__,campaigns,faults,scenarios}.py
    cases: {SEED: [1, 2]}
    vary: {STRIDE: [1, 64]}               # ticks a call, in the replay
    draw:
      count: 2
      ranges:
        SEED: {min: 0, max: 4294967295}
        WORKERS: {min: 12, max: 64}
    controls:
      wrong_tie_break: {expect: the workers differ from the oracle}
      long_route: {expect: a route is not the shortest}
      double_event: {expect: a job completed twice}
      ignored_pause: {expect: a paused post moved}
      reseeded_reset: {expect: the replay differs from the run}
      write_before_check: {expect: a refusal changed state}
      leaked_map: {expect: bytes were left}
    parallel: true

  logistics-speed:
    run: [python, -m, tasks.logistics.speed]
    inputs:
      - "{kernels,tasks}/__init__.py"
      - kernels/{common,logistics}/*.py
      - tasks/{timing,logistics/__init__,logistics/scenarios,logistics/speed}.py
    speed:
      against_oracle:
        baseline: {env: {ARM: oracle}}
        candidate: {env: {ARM: kernel}}
        sizes: {SIZE: [64, 128]}
        pairs: 3
        min_speedup: 5

  lab-logistics:
    prepare: [python, -m, tasks.labs.project]
    run: [python, -m, tasks.logistics.lab]
    inputs:
      - game/**/*.{cfg,gd,gdshader,godot,svg,tres,tscn}
      - native/*.{c,h}
      - "{kernels,tasks}/__init__.py"
      - kernels/{bunny,cavern,common,logistics}/*.py
      - tasks/{godot,stages}.py
      - tasks/{labs,native}/**/*.py
      - tasks/logistics/{__init__,lab,lab_faults,scenarios}.py
    tools:
      godot: {run: [python, -m, tasks.godot], version: "4"}
    cases: {CAMPAIGN: [scene, parity, refusals]}
    controls:
      ignored_pause: {expect: a paused post moved}
      early_replay: {expect: the replay differs from the run}
      snapshot_a_worker: {expect: 60 frames took 360 snapshots}
      double_signal: {expect: the signals were for jobs}
      long_route: {expect: a route is not the shortest}
      ignored_seed: {expect: the library differs from the oracle, env: {CAMPAIGN: parity}}
      unchecked_id: {expect: "submit_job gave error 0, not 7", env: {CAMPAIGN: refusals}}
      leaked_map: {expect: "left at shutdown: 0 owners and [1-9]", env: {CAMPAIGN: refusals}}
    captures: [deliveries.webp, town.jpg]
    parallel: true

  lab-export:
    prepare: [python, -m, tasks.export, prepare]
    run: [python, -m, tasks.export]
    inputs:
      - game/**/*.{cfg,gd,gdshader,godot,svg,tres,tscn}
      - native/*.{c,h}
      - models/*.spec.json
      - models/*/*.pipeline.json
      - pipeline.yaml
      - kernels/__init__.py
      - kernels/{bunny,cavern,common,kits,logistics}/*.py
      - tasks/{__init__,export,godot,stages}.py
      - tasks/{labs,native}/**/*.py
    tools:
      godot: {run: [python, -m, tasks.godot], version: "4"}
    cases: {PROFILE: [release, debug]}
    controls:
      unsealed_model: {expect: "REFUSED .*stray"}
      edited_pack: {expect: the exported files are not the record's}
      missing_library: {expect: GDExtension dynamic library not found}
      leaking_library: {expect: "left at shutdown: [1-9]"}
    captures: [export.webp]
    timeout: 1800
    parallel: true

  stamps:
    run: [python, -m, tasks.stamps]
    inputs:
      - kernels/__init__.py
      - kernels/stamps/*.py
      - tasks/__init__.py
      - tasks/stamps/__init__.py
      - tasks/stamps/__main__.py
      - tasks/stamps/audits.py
      - tasks/stamps/layouts.py
      - tasks/stamps/picture.py
      - tasks/stamps/subjects.py
      - tasks/stamps/views.py
      - tasks/stamps/volume.py
    cases:  # 15 cases under 2 settings are 30 cells, and each cell builds two views
      SEED: [0, 1, 9007199254740991]
      CAMERA: [spawn, shrine, passage, arrival, stones]
    vary: {WORKERS: [1, 12]}
    draw:
      count: 3
      ranges:
        CAMERA_X: {min: -64, max: 64, decimals: 3}
        CAMERA_Y: {min: -64, max: 64, decimals: 3}
        CAMERA_Z: {min: -24, max: 32, decimals: 3}
    parallel: true
    timeout: 300
    controls:
      on_route: {expect: "no safe place .walk corridor: 512"}
      in_band: {expect: "no safe place .bedrock band: 512"}
      buried: {expect: "cannot be reached from the walk route: .*shrine/chamber"}
      blocked_passage: {expect: the route is not walkable}
      pierced_band: {expect: "interface has holes: hole_columns=[1-9]"}
      cracked_seam: {expect: the mesh has open edges}
      tight_bounds: {expect: candidates differ from the oracle}
      no_culling: {expect: a needless stamp evaluation}
      shifted_terrain: {expect: stamps changed the hashes}
    captures: [landmarks.jpg]

  stamps-speed:
    run: [python, -m, tasks.stamps.speed]
    inputs:
      - kernels/__init__.py
      - kernels/stamps/*.py
      - tasks/__init__.py
      - tasks/stamps/__init__.py
      - tasks/stamps/speed.py
    timeout: 300
    speed:
      compiled:
        baseline: {env: {ARM: oracle}}
        candidate: {env: {ARM: kernel}}
        pairs: 3
        min_speedup: 100
      outside_stamps:
        baseline: {env: {STAMPS: without, CAMERA: outside}}
        candidate: {env: {STAMPS: with, CAMERA: outside}}
        sizes: {WORKERS: [1, 12]}
        pairs: 5
        max_slowdown: 2
      among_stamps:
        baseline: {env: {STAMPS: without, CAMERA: shrine}}
        candidate: {env: {STAMPS: with, CAMERA: shrine}}
        pairs: 3
        max_slowdown: 4
        same_results: false
