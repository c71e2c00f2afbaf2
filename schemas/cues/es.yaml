words:
  host: servidor servidores máquina máquinas ordenador computadora equipo equipos estación portátil nodo dominio
  account: usuario usuaria usuarios cuenta cuentas
  person: >-
    nombre apellido apellidos autor responsable solicitante analista técnico contacto empleado
    empleada alumno alumna estudiante cliente gerente jefe jefa director directora profesor profesora
    paciente víctima titular juez jueza magistrado magistrada ponente abogado abogada compañero
    compañera becario becaria
  title: sr sra srta dr dra don doña señor señora lic ing
  agent: por
  greeting: estimado estimada hola gracias saludos atentamente buenos buenas
  speech: >-
    dijo dice escribió informó informa confirmó comentó llamó reportó reporta indicó indica pidió
    solicitó solicita olvidó respondió avisó
  session: sesión autenticado bloqueado bloqueada
  secret: contraseña clave secreto
  serial: serie inventario
  product: versión modelo producto fabricante tipo servicio aplicación programa categoría motivo archivo
  place: calle avenida plaza paseo san santa ciudad provincia universidad
  law: ley artículo decreto código constitución reglamento
labels:
  PASSWORD: contraseña, clave
  AUTH_TOKEN: secreto
  MAYBE_SECRET: llave
  PASSPORT: pasaporte
  NATIONAL_ID: >-
    documento nacional de identidad, documento de identidad, cédula, cédula de identidad, seguridad
    social, rut
  COMPANY_ID: cif, cuit, nit
  STAFF_ID: número de empleado, número de estudiante, legajo
  BANK_ACCOUNT: cuenta bancaria, cuenta corriente, clabe
  EXTENSION: extensión
  PHONE_NUMBER: teléfono
sharing:
  hostile: atacante*, ataque*, malicios*, indicador*, estafa*, fuerza bruta, suplanta*
  private: casa, domicilio, particular, legítim*
  sign-in: inició sesión, inicio de sesión
  success: éxito, inició sesión
  failure: fall*, denegad*
  source: origen, desde
  destination: destino, hacia
  sender: remitente
  recipient: destinatari*, víctima*
  secret: contraseña*, clave
