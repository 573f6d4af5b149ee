format: 1
install_to: game/models
classes:
  prop:
    kind: scenery
    triangles:
      target: 300
      cap: 1000
  figure:
    kind: character
    triangles:
      target: 300
      cap: 1000
    sockets:
    - Top
  tool:
    kind: held
    triangles:
      target: 300
      cap: 1000
    clips:
      wearer: figure
      socket: Top
      grip:
        translation:
        - 0
        - 1.1
        - 0
models:
  figure:
    source: art/figure.glb
    class: figure
    brief: A thing for the cellar.
    author: The test
    licence: CC0-1.0
    replaces:
      nothing: It is the first.
  wand:
    source: art/wand.glb
    class: tool
    brief: A thing for the cellar.
    author: The test
    licence: CC0-1.0
    replaces:
      model: stack
  stack:
    spec: models/stack.spec.json
    class: prop
    brief: A thing for the cellar.
    author: The test
    licence: CC0-1.0
    replaces:
      nothing: It is the first.
tiers:
  fast:
    loads:
      run:
      - python
      - -c
      - pass
      inputs:
      - models/figure
