# What a nearby word says of a name. The scorer learns how much each class counts.
words:
  host: >-
    host hosts hostname hostnames server servers machine machines computer computers workstation
    workstations laptop notebook desktop pc vm guest node nodes device devices dev devname dvc
    dvchost shost dhost rhost srv svr router switch firewall fw gateway appliance sensor agent asset
    endpoint peer neighbor neighbour station ap controller hypervisor sysname nodename fqdn netbios
    domain realm workgroup cluster printer box instance nas relay broker replica observer probe
    chassis system sys wks
  account: >-
    user users username usernames usr uname userid uid login logon logname account accounts acct
    suser duser ruser euser principal upn operator owner admin administrator member members actor
    identity subject handle nick nickname alias mailbox initiator requester caller enduser
  person: >-
    name author assignee reporter analyst contact employee student customer client manager engineer
    technician consultant reviewer approver victim patient colleague teacher professor judge
    director officer intern contractor holder applicant witness attendee recipient sender firstname
    lastname surname fullname
  title: mr mrs ms miss dr prof sir madam
  agent: by
  greeting: dear hi hello hey thanks thank thx regards sincerely cheers cc attn kudos
  speech: >-
    said says wrote writes told asked answered replied suggested mentioned noted reported confirmed
    commented posted pointed explained clicked called emailed complained approved forgot recommended
    proposed noticed
  session: logged login logon logout logoff signed authenticated authentication locked unlocked
  secret: >-
    password passwd pass passphrase pwd pw secret psk key token community authtok credential pin
    passcode apikey
  serial: serial sn esn serialnumber serialno serialnum tag imei udi
  network: ssid essid wlan wifi
  product: >-
    version ver model product vendor manufacturer platform pid vid part type os firmware software
    package library module class method function process program app application service protocol
    proto interface port action status state level severity category event rule policy signature
    malware trojan ransomware tool plugin driver image region zone format mode reason result
    language browser cipher algorithm thread logger file table
  place: street avenue road saint san fort mount city county university
  law: act law article section regulation directive code
# The words with which a label ends, by the type that it promises.
labels:
  PASSWORD: authtok
  COMPANY_ID: >-
    vat number, vat no, vat id, vat, ein, company number, company registration number, duns number
  STAFF_ID: >-
    employee id, employee number, employee no, staff id, staff number, staff no, student id, student
    number, student no, personnel number, payroll number, badge number, badge id, enrollment number
  COORDINATES: latitude, longitude, lat, lon, lng, coordinates, gps, geolocation
  SSID: ssid, essid, ssid name, wifi name
  EXTENSION: phone extension, extension, phone ext
  CERT_SERIAL: asset tag, asset number
# What the words around an outside value say of it, for the preset `share`.
sharing:
  hostile: >-
    attack*, adversar*, intruder*, intrusion*, threat actor*, malicious, malware, phish*,
    spearphish*, c2, cnc, c&c, command and control, beacon*, ioc, iocs, indicator*, exploit*, trojan*,
    ransomware, backdoor*, botnet*, exfil*, dropper*, implant*, stealer*, webshell*, web shell*,
    brute force*, bruteforc*, password spray*, spoof*, forged, scam*, fraud*, impersonat*, lure,
    sql injection, blocklist*, blacklist*, to ids, spam flag, lookalike, look alike, typosquat*
  private: >-
    home, at home, private address, private mail*, private e mail*, private gmail, private account,
    private inbox, private ip, personal, legitimate, usual, hotel, broadband, my ip, my address
  attacker: attacker*, adversar*, intruder*, actor*, c2, beacon*, sent, came, originat*, download*, served
  taken in: click*, opened, visited, reported, entered, submitted, typed, replied, fell for, victim connected
  sign-in: >-
    accepted password, accepted publickey, accepted keyboard, login*, logon*, log in, log on, logged in,
    logged on, logs in, sign in*, signed in, signs in, authenticat*, auth, vpn*, sslvpn, openvpn,
    globalprotect, anyconnect, tunnel*, esmtpsa, esmtpa, sasl*, session start*, session opened, mfa
  success: success*, succeeded, accepted, logged in, logged on, signed in, authenticated, granted
  failure: fail*, invalid, illegal, denied, rejected, wrong password, bad password, preauth, locked out
  source: src*, source, from, client*, rip, rhost, caller, origin*, c ip, orig h, peer, public
  destination: >-
    dst*, dest*, to, server ip, s ip, target, resp h, answer*, rdata, query results, resolved, direct,
    next hop, lip
  sender: from, sender, reply to, return path, mailfrom, sent by, src, forwarding to, forwards to, forwarding smtp address
  recipient: recipient*, rcpt, victim*, cc, bcc, reported by, reporter, sent to, delivered to, forwarded to
  digest: >-
    md5*, sha 1*, sha 256*, sha 384, sha 512*, imphash, ssdeep, ja3*, ja4*, hash, hashes, checksum*
  secret: >-
    ntlm*, nt hash, nthash, lm hash, password*, passwd, pwd, pw hash, krb*, kerberos, secret*, session,
    cookie*, token*, key, credential*, hmac, gravatar, mail hash, email hash, dump, dumped, hashdump, secretsdump*,
    sekurlsa, ntds, dcsync, pth, pass the hash, hashcat, crack*
