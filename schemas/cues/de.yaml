words:
  host: rechner gerät arbeitsplatz domäne
  account: benutzer benutzername nutzer konto kennung
  person: vorname nachname mitarbeiter mitarbeiterin ansprechpartner bearbeiter kunde
  title: herr herrn frau
  greeting: hallo liebe lieber geehrte geehrter danke grüße gruß
  speech: sagte schrieb meldete bestätigte
  secret: passwort kennwort schlüssel
  serial: seriennummer inventarnummer
  place: straße platz stadt
  law: gesetz verordnung
labels:
  PASSWORD: passwort, kennwort
  AUTH_TOKEN: geheim, geheimnis
  MAYBE_SECRET: schlüssel
  PASSPORT: reisepass
  COMPANY_ID: ust idnr, handelsregisternummer
  STAFF_ID: personalnummer, matrikelnummer
  EXTENSION: durchwahl
  BANK_ACCOUNT: bank konto, bankverbindung, konto nummer, konto nr
  USERNAME: benutzer, benutzername
  ORGANIZATION: kunde, auftraggeber
sharing:
  hostile: angreifer*, angriff*, bösartig*, schadsoftware, indikator*, betrug*
  private: zu hause, privat, privatadresse, private adresse, homeoffice
  sign-in: anmeld*, angemeldet
  success: erfolgreich*, angemeldet
  failure: fehlgeschlagen*, ungültig*
  source: quell*, von
  destination: ziel*
  sender: absender*, von
  attacker: angreifer*, täter*
  taken in: klickte*, öffnete*, meldete*
  recipient: empfänger*, opfer
  secret: kennwort*, passwort*, schlüssel
