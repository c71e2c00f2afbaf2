<?xml version="1.0" encoding="UTF-8"?>
<nmaprun scanner="nmap" args="nmap -sV -oX scan.xml 198.51.100.0/28" start="1772535600" version="7.94" xmloutputversion="1.05">
<scaninfo type="connect" protocol="tcp" numservices="3" services="22,80,443"/>
<host><status state="up" reason="syn-ack"/>
<address addr="198.51.100.2" addrtype="ipv4"/>
<hostnames><hostname name="vpn.zorvia.example" type="PTR"/></hostnames>
<ports>
<port protocol="tcp" portid="443"><state state="open" reason="syn-ack" reason_ttl="0"/><service name="https" product="nginx" version="1.24.0" method="probed" conf="10"><cpe>cpe:/a:f5:nginx:1.24.0</cpe></service></port>
</ports>
</host>
<host><status state="up" reason="syn-ack"/>
<address addr="198.51.100.5" addrtype="ipv4"/>
<hostnames><hostname name="shop.zorvia.example" type="PTR"/></hostnames>
<ports>
<port protocol="tcp" portid="22"><state state="open" reason="syn-ack" reason_ttl="0"/><service name="ssh" product="OpenSSH" version="8.9p1" method="probed" conf="10"><cpe>cpe:/a:openbsd:openssh:8.9p1</cpe></service></port>
<port protocol="tcp" portid="80"><state state="open" reason="syn-ack" reason_ttl="0"/><service name="http" product="Apache httpd" version="2.4.49" method="probed" conf="10"><cpe>cpe:/a:apache:http_server:2.4.49</cpe></service></port>
</ports>
</host>
<runstats><finished time="1772535642" elapsed="42.10" exit="success"/><hosts up="2" down="14" total="16"/></runstats>
</nmaprun>
