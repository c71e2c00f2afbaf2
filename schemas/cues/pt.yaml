words:
  host: >-
    servidor servidores máquina máquinas computador computadores estação estações micro equipamento
    dispositivo ativo roteador impressora domínio nó
  account: usuário usuária usuários utilizador utilizadora conta contas operador
  person: >-
    nome autor autora responsável solicitante requerente requerido requerida analista técnico
    técnica contato funcionário funcionária colaborador colaboradora aluno aluna estudante cliente
    gerente gestor gestora coordenador coordenadora diretor diretora professor professora paciente
    vítima titular relator relatora revisor revisora ministro ministra desembargador desembargadora
    juiz juíza advogado advogada procurador procuradora promotor promotora deputado deputada senador
    senadora presidente conselheiro conselheira réu ré testemunha apelante apelado apelada agravante
    agravado recorrente recorrido impetrante reclamante embargante acusado denunciado secretário
    secretária estagiário estagiária bolsista servidora delegado sargento soldado cabo tenente
  title: sr sra srta dr dra prof profa dona senhor senhora doutor doutora min des rel exmo exma adv
  agent: por pelo pela
  greeting: prezado prezada caro cara olá oi obrigado obrigada atenciosamente att abraço abraços cordialmente
  speech: >-
    disse falou escreveu relatou informou confirmou comentou clicou ligou reclamou esqueceu pediu
    solicitou afirmou alegou declarou respondeu avisou
  session: logou autenticou autenticado bloqueado bloqueada desbloqueado
  secret: senha chave segredo
  serial: série patrimônio tombo
  product: versão modelo produto fabricante tipo serviço aplicativo programa situação categoria motivo arquivo
  place: rua avenida praça rodovia são santa santo cidade município comarca estado universidade bairro
  law: lei art artigo decreto código constituição súmula inciso portaria resolução
labels:
  PASSWORD: senha
  AUTH_TOKEN: segredo, chave api, chave de api
  PASSPORT: passaporte
  NATIONAL_ID: >-
    carteira de identidade, carteira identidade, bilhete de identidade, documento de identidade,
    cartão de cidadão, cartão cidadão, segurança social, seguro social, número fiscal, título de
    eleitor
  COMPANY_ID: nipc, inscrição estadual
  STAFF_ID: matrícula, siape, número de aluno, número de funcionário, registro acadêmico
  BANK_ACCOUNT: conta bancária, conta corrente
  COORDINATES: coordenadas
  EXTENSION: ramal
  PHONE_NUMBER: telefone, fone, celular
  CREDIT_CARD: cartão
  HOSTNAME: máquina, estação, computador, domínio da conta
  SERVER: domínio, servidor
  MAYBE_HOST: equipamento, dispositivo
  MAYBE_SECRET: chave
  CERT_SERIAL: número de série, patrimônio, tombo
  USERNAME: usuário, utilizador, conta
  PERSON: sobrenome, nome completo
  ACTOR: >-
    requerente, observador, aprovador, atribuído a, aberto por, criado por, fechado por, aprovado
    por, alterado por, responsável, responsável técnico, solicitante, analista, autor, contato,
    funcionário, colaborador, titular, nome
  ORGANIZATION: organização, instituição, cliente, empresa, razão social
  LOCATION: logradouro
sharing:
  hostile: atacante*, ataque*, invasor*, malicios*, indicador*, golpe*, fraud*, força bruta, exfiltra*
  private: casa, residencial, pessoal, particular, legítim*
  sign-in: autentica*, entrou, logou, acessou a conta, início de sessão
  success: sucesso, autenticou, logou
  failure: falh*, inválid*, negad*, recusad*
  source: origem, de, do, a partir de
  destination: destino, para
  sender: remetente, de, enviad* por
  attacker: atacante*, invasor*
  taken in: clicou, abriu, reportou, digitou
  recipient: destinatári*, vítima*, para
  secret: senha*, segredo, chave
