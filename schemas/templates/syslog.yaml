name: syslog
description: Syslog files, in the traditional form or as in RFC 5424.
recognize:
  - ["#syslog.host"]
fields:
  "#syslog.host": {expect: HOSTNAME}
