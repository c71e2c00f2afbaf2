name: w3c
description: W3C extended logs, as IIS, Exchange, proxies and Windows Firewall write them.
recognize:
  - [date, time, c-ip]
  - [date, time, src-ip]
fields:
  s-computername: {expect: HOSTNAME}
  cs-host: {expect: HOSTNAME}
  cs(Host): {expect: HOSTNAME}
  cs-username: {expect: USERNAME}
  cs(Cookie): {expect: AUTH_TOKEN}
  cs(User-Agent): rules
