name: suricata
description: Suricata's EVE records.
recognize:
  - [event_type, flow_id]
  - [event_type, src_ip, dest_ip]
fields:
  host: {expect: HOSTNAME}
  "**.rrname": {expect: HOSTNAME}
  krb5.cname: {expect: USERNAME}
  krb5.realm: {expect: HOSTNAME}
  rdp.cookie: {expect: USERNAME}
  "**.client_name": {expect: HOSTNAME}
  "**.http_user_agent": rules
