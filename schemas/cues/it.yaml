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
