name: zeek
description: Zeek's logs, tab-separated or as JSON.
recognize:
  - [ts, id.orig_h]
  - [ts, fuid]
  - [ts, uids, mac]
  - [ts, certificate.subject]
fields:
  # A connection's id, where other tools mean a user's.
  uid: {expect: UUID}
  query: {expect: HOSTNAME}
  server_name: {expect: HOSTNAME}
  server_*_name: {expect: HOSTNAME}
  client_name: {expect: HOSTNAME}
  host_name: {expect: HOSTNAME}
  san.dns: {expect: HOSTNAME}
  client[request_type=AS|TGS]: {expect: USERNAME}
  cookie[security_protocol=*]: {expect: USERNAME}
  community: {expect: AUTH_TOKEN}
  user_agent: rules
