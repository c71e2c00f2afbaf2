<?xml version="1.0" encoding="utf-8"?>
<Events>
  <Event xmlns="http://schemas.microsoft.com/win/2004/08/events/event">
    <System>
      <EventID>4688</EventID>
      <TimeCreated SystemTime="2026-03-03T09:03:40Z"/>
      <EventRecordID>1</EventRecordID>
      <Channel>Security</Channel>
      <Computer>ZF-WS-0417.zorvia.lan</Computer>
    </System>
    <EventData>
      <Data Name="SubjectUserSid">S-1-5-21-3914027561-2208471977-774102958-1417</Data>
      <Data Name="SubjectUserName">bokonkwo</Data>
      <Data Name="SubjectDomainName">ZORVIA</Data>
      <Data Name="NewProcessName">C:\Users\bokonkwo\AppData\Local\Temp\upd.exe</Data>
      <Data Name="ParentProcessName">C:\Program Files\Microsoft Office\root\Office16\WINWORD.EXE</Data>
    </EventData>
  </Event>
  <Event xmlns="http://schemas.microsoft.com/win/2004/08/events/event">
    <System>
      <EventID>4624</EventID>
      <TimeCreated SystemTime="2026-03-03T09:40:02Z"/>
      <EventRecordID>2</EventRecordID>
      <Channel>Security</Channel>
      <Computer>QUATI.zorvia.lan</Computer>
    </System>
    <EventData>
      <Data Name="TargetUserSid">S-1-5-21-3914027561-2208471977-774102958-1417</Data>
      <Data Name="TargetUserName">bokonkwo</Data>
      <Data Name="TargetDomainName">ZORVIA</Data>
      <Data Name="LogonType">3</Data>
      <Data Name="WorkstationName">ZF-WS-0417</Data>
      <Data Name="IpAddress">10.20.4.17</Data>
      <Data Name="IpPort">49901</Data>
    </EventData>
  </Event>
  <Event xmlns="http://schemas.microsoft.com/win/2004/08/events/event">
    <System>
      <EventID>4624</EventID>
      <TimeCreated SystemTime="2026-03-03T10:12:20Z"/>
      <EventRecordID>3</EventRecordID>
      <Channel>Security</Channel>
      <Computer>QUATI.zorvia.lan</Computer>
    </System>
    <EventData>
      <Data Name="TargetUserSid">S-1-5-21-3914027561-2208471977-774102958-1093</Data>
      <Data Name="TargetUserName">tlindqvist</Data>
      <Data Name="TargetDomainName">ZORVIA</Data>
      <Data Name="LogonType">10</Data>
      <Data Name="WorkstationName">-</Data>
      <Data Name="IpAddress">10.20.9.7</Data>
      <Data Name="IpPort">0</Data>
    </EventData>
  </Event>
  <Event xmlns="http://schemas.microsoft.com/win/2004/08/events/event">
    <System>
      <EventID>4624</EventID>
      <TimeCreated SystemTime="2026-03-03T11:30:05Z"/>
      <EventRecordID>4</EventRecordID>
      <Channel>Security</Channel>
      <Computer>TAMANDUA.zorvia.lan</Computer>
    </System>
    <EventData>
      <Data Name="TargetUserSid">S-1-5-21-3914027561-2208471977-774102958-1551</Data>
      <Data Name="TargetUserName">nvasquez</Data>
      <Data Name="TargetDomainName">ZORVIA</Data>
      <Data Name="LogonType">10</Data>
      <Data Name="WorkstationName">-</Data>
      <Data Name="IpAddress">192.0.2.201</Data>
      <Data Name="IpPort">0</Data>
    </EventData>
  </Event>
</Events>
