words:
  host: werkstation apparaat domein
  account: gebruiker gebruikersnaam
  person: naam voornaam achternaam medewerker aanvrager contactpersoon
  title: dhr mevr mevrouw heer
  greeting: beste geachte hoi bedankt groet groeten
  speech: zei schreef meldde bevestigde
  secret: wachtwoord sleutel
  serial: serienummer
  place: straat plein stad
  law: wet
labels:
  PASSWORD: wachtwoord
  MAYBE_SECRET: sleutel
  PASSPORT: paspoort
  COMPANY_ID: kvk nummer, btw nummer
  STAFF_ID: personeelsnummer, studentnummer
  BANK_ACCOUNT: bankrekening, bankrekening nummer, rekening nummer, rekening nr
  USERNAME: gebruiker, gebruikersnaam
sharing:
  hostile: aanval*, kwaadaardig*, indicator*
  private: thuis, privé*
  sign-in: aanmeld*, aangemeld, ingelogd
  success: geslaagd, aangemeld, ingelogd
  failure: mislukt*
  sender: afzender*
  recipient: ontvanger*, slachtoffer*
  secret: wachtwoord*
