# The text templates of the preset `training`. Ids of scans, times and tools' bookkeeping are left out.
openvas:
  - when: [NVT Name, NVT OID]
    fields:
      Finding: NVT Name
      Severity: Severity
      CVSS: CVSS
      Host: [Hostname, IP]
      Port: Port
      CVE: CVEs
      Summary: Summary
      Result: Specific Result
      Insight: Vulnerability Insight
      Impact: Impact
      Affected: [Affected Software/OS, Affected Software/Operating System]
      Solution: Solution
      Detection: Vulnerability Detection Method
      References: Other References
  - root: [report, get_reports_response, get_results_response]
    each: results.result
    when: [nvt.@oid]
    fields:
      Finding: [nvt.name, name]
      Severity: threat
      CVSS: severity
      Host: [host.hostname, host]
      Port: port
      Details: nvt.tags
      Result: description
      Solution: nvt.solution
      References: nvt.refs.ref.@id
nessus:
  - when: [Synopsis]
    fields:
      Finding: [Name, Plugin Name]
      Severity: [Risk, Severity]
      CVSS: [CVSS3 Base Score, CVSS v3.0 Base Score, CVSS, CVSS v2.0 Base Score]
      Host: [Host, IP Address]
      Port: Port
      CVE: CVE
      Summary: Synopsis
      Description: Description
      Result: Plugin Output
      Solution: [Solution, Steps to Remediate]
      References: See Also
  - root: [NessusClientData_v2]
    each: ReportItem
    when: ["@pluginID"]
    fields:
      Finding: ["@pluginName", plugin_name]
      Severity: risk_factor
      CVSS: [cvss3_base_score, cvss_base_score]
      Port: "@port"
      CVE: cve
      Summary: synopsis
      Description: description
      Result: plugin_output
      Solution: solution
      References: see_also
tenable:
  - when: [plugin.name]
    fields:
      Finding: plugin.name
      Severity: severity
      CVSS: [plugin.cvss3_base_score, plugin.cvss_base_score]
      Host: [asset.fqdn, asset.hostname, asset.ipv4]
      System: asset.operating_system
      Port: port.port
      CVE: plugin.cve
      Summary: plugin.synopsis
      Description: plugin.description
      Result: output
      Solution: plugin.solution
      References: plugin.see_also
qualys:
  - when: [QID, Title]
    fields:
      Finding: Title
      Severity: Severity
      CVSS: [CVSS3 Base, CVSS Base]
      Host: [DNS, IP]
      System: OS
      Port: Port
      CVE: CVE ID
      Description: Threat
      Result: Results
      Impact: Impact
      Solution: Solution
  - root: [ASSET_DATA_REPORT]
    each: VULN_DETAILS
    when: [TITLE]
    fields: &qualys
      Finding: TITLE
      Severity: [SEVERITY, "@severity"]
      CVE: CVE_ID_LIST.CVE_ID.ID
      Description: [THREAT, DIAGNOSIS]
      Result: RESULT
      Impact: [IMPACT, CONSEQUENCE]
      Solution: SOLUTION
  - {root: [SCAN], each: VULN, when: [TITLE], fields: *qualys}
nmap:
  - root: [nmaprun]
    each: ports.port
    when: ["@portid"]
    fields:
      Port: "@portid"
      Protocol: "@protocol"
      State: state.@state
      Service: service.@name
      Product: service.@product
      Version: service.@version
      CPE: service.cpe
      Scripts: script.@id
      Result: script.@output
burp:
  - root: [issues]
    each: issues.issue
    when: [name, severity, confidence]
    fields:
      Finding: name
      Severity: severity
      Confidence: confidence
      Host: host
      Location: location
      Description: issueBackground
      Result: issueDetail
      Solution: [remediationDetail, remediationBackground]
      References: references
zap:
  - root: [OWASPZAPReport]
    each: alertitem
    when: [pluginid]
    fields: &zap
      Finding: [name, alert]
      Severity: riskdesc
      CWE: cweid
      Description: desc
      Evidence: [instances.instance.evidence, instances.evidence]
      Result: otherinfo
      Solution: solution
      References: reference
  - {each: site.alerts, when: [pluginid], fields: *zap}
wazuh:
  - each: hits.hits._source
    when: &wazuh_fields [vulnerability.id, package.name]
    fields: &wazuh
      CVE: vulnerability.id
      Severity: vulnerability.severity
      CVSS: vulnerability.score.base
      Host: agent.name
      System: host.os.full
      Package: package.name
      Version: package.version
      Description: vulnerability.description
      References: vulnerability.reference
  - {when: *wazuh_fields, fields: *wazuh}
  - when: [rule.description, agent.id]
    fields:
      Alert: rule.description
      Level: rule.level
      Technique: rule.mitre.id
      Host: agent.name
      Log: full_log
suricata:
  - when: [alert.signature, event_type]
    fields:
      Alert: alert.signature
      Category: alert.category
      Severity: alert.severity
      Action: alert.action
      Protocol: [app_proto, proto]
      Source: src_ip
      Destination: dest_ip
      Port: dest_port
      Host: [http.hostname, tls.sni]
      Path: http.url
misp:
  - each: Event.Attribute
    when: [category, type, value, to_ids]
    fields: {Category: category, Type: type, Value: value, Comment: comment, Tags: Tag.name}
stix:
  - each: objects
    when: [type, id, description]
    fields:
      Type: type
      Name: name
      Description: description
      Pattern: pattern
      Phases: kill_chain_phases.phase_name
      References: external_references.url
