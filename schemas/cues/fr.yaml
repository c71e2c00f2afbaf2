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
sharing:
  hostile: attaqu*, malveillant*, indicateur*, hameçonnage
  private: domicile, personnel*, légitime
  sign-in: authentifi*, connexion, connecté*
  success: réussi*, connecté*
  failure: échec*, échou*, refus*
  source: depuis
  destination: vers
  sender: expéditeur*
  recipient: destinataire*, victime*
  secret: mot de passe, clé
