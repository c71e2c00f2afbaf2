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
