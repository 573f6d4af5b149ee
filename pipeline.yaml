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
    ranges:
      run: [python, -m, stepseal, ranges]
      inputs: [kernels/kits, pipeline.yaml, src]
  medium:
    install:
      run: [python, -m, doit, install]
    game:
      run: [python, -m, tasks.game]
      needs: [install]
      inputs: [game, tasks/game.py, tasks/godot.py]
      expect: SMOKE_PASS
      forbid: SCRIPT ERROR
      hint: Install Godot, or name one in STEPSEAL_GODOT.
    godot:
      run: [python, -m, pytest, -q, -m, godot and not corpus]
      needs: [install]
      hint: Install Godot, or name one in STEPSEAL_GODOT.
    browser:
      run: [python, -m, pytest, -q, -m, browser]
      hint: Install Chromium, or name it in STEPSEAL_CHROMIUM.
