name: nessus
description: Nessus and Tenable exports, as .nessus XML and CSV.
recognize:
  - [NessusClientData_v2]
  - [Plugin ID, Synopsis]
  - [Plugin, Plugin Name, IP Address]
fields:
  Host: {expect: HOSTNAME}
  FQDN: {expect: HOSTNAME}
  NetBios: {expect: HOSTNAME}
  # Audit files and custom plugins write a finding's name, description and solution.
  See Also: rules
  Plugin Family: rules
  OS: rules

  "**.ReportHost.@name": {expect: HOSTNAME}
  "**.HostProperties.tag[name=host-fqdn|host-rdns|hostname|netbios-name|wmi-domain]": {expect: HOSTNAME}
  "**.HostProperties.tag[name=*-login-used]": {expect: USERNAME}
  "**.preference.value[name=TARGET]": {expect: HOSTNAME}
  "**.preference.value[name=whoami]": {expect: USERNAME}
  "**.ReportItem.@pluginFamily": rules
  "**.ReportItem.cpe": rules
  "**.ReportItem.cve": rules
  "**.ReportItem.cvss*": rules
  "**.ReportItem.exploit*": rules
  "**.ReportItem.fname": rules
  "**.ReportItem.see_also": rules
  "**.ReportItem.xref": rules
  "**.FamilySelection": rules
  "**.IndividualPluginSelection": rules
  "**.PluginsPreferences.item.selectedValue": detect
  "**.PluginsPreferences": rules
