version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
  except:
    # The contract lives at proto/game.proto, not proto/game/v1/game.proto.
    - PACKAGE_DIRECTORY_MATCH
