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
  # The plugin feed's own text.
  Name: rules
  Plugin Name: rules
  Synopsis: rules
  Description: rules
  Solution: rules
  See Also: rules
  Plugin Family: rules
  OS: rules

  "**.ReportHost.@name": {expect: HOSTNAME}
  "**.HostProperties.tag[name=host-fqdn|host-rdns|hostname|netbios-name|wmi-domain]": {expect: HOSTNAME}
  "**.HostProperties.tag[name=*-login-used]": {expect: USERNAME}
  "**.preference.value[name=TARGET]": {expect: HOSTNAME}
  "**.preference.value[name=whoami]": {expect: USERNAME}
  "**.ReportItem.plugin_output": detect
  "**.ReportItem.compliance-actual-value": detect
  "**.ReportItem": rules
  "**.FamilySelection": rules
  "**.IndividualPluginSelection": rules
  "**.PluginsPreferences.item.selectedValue": detect
  "**.PluginsPreferences": rules
