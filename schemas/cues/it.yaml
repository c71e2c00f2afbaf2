words:
  host: macchina postazione
  account: utente utenza
  person: cognome autore responsabile richiedente dipendente referente
  title: sig dott ssa signor signora
  greeting: gentile ciao grazie saluti
  speech: segnalato scritto confermato
  secret: chiave
  place: piazza corso città
  law: legge articolo
labels:
  PASSWORD: parola d ordine
  MAYBE_SECRET: chiave
  PASSPORT: passaporto
  NATIONAL_ID: codice fiscale
  COMPANY_ID: partita iva
  STAFF_ID: matricola
  BANK_ACCOUNT: conto corrente, conto bancario
  USERNAME: utente
  ORGANIZATION: committente, azienda
sharing:
  hostile: attaccant*, attacc*, malevol*, indicator*
  private: casa, personale
  sign-in: autentica*
  success: riuscit*
  failure: fallit*
  sender: mittente
  recipient: destinatari*, vittim*
