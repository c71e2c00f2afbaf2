words:
  host: serveur hôte poste ordinateur domaine
  account: utilisateur utilisatrice compte identifiant
  person: nom prénom auteur responsable demandeur employé employée étudiant étudiante
  title: mme mlle monsieur madame
  agent: par
  greeting: bonjour cher chère merci cordialement
  speech: signalé indiqué écrit confirmé
  secret: passe clé
  place: rue boulevard ville
  law: loi décret
labels:
  PASSWORD: mot de passe
  MAYBE_SECRET: clé
  PASSPORT: passeport
  NATIONAL_ID: sécurité sociale, permis de conduire
  COMPANY_ID: siren, siret, numéro de tva
  STAFF_ID: matricule
  BANK_ACCOUNT: compte bancaire, rib
  USERNAME: utilisateur, identifiant
