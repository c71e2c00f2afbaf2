# Forces the columns of generate.py's export that identify, and searches nothing.
default: keep
fields:
  IP: {force: IP_ADDRESS}
  Hostname: {force: HOSTNAME}
  Port: {force: PORT}
  Result ID: {force: UUID}
