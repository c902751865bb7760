version: v2
lint:
  use:
    - STANDARD
  except:
    # Execute and Stream are two transports for the same Program and Results.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use:
    - FILE
