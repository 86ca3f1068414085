# The words that define each kind of action; the model finds their neighbours. A word may stand under several
# actions; its main one is the first, or the one with `!`. Verbs are infinitives.
# `=word` is a form that is taken as it stands: an irregular form or a noun. A hyphen marks a separable prefix.
en:
  read: get list search find read view show describe inspect lookup look retrieve query count check calculate calc compute compare summarize summarise explain translate analyze analyse validate verify estimate preview display convert parse locate discover explore examine detect classify recommend suggest grep glob ls cat diff peek geocode predict forecast lint wait sleep poll extract identify enumerate echo filter aggregate research measure multiply subtract divide sum diagnose recall think reflect obtain determine assess investigate observe assert expect tail encode decode recap skim
  plan: plan
  open: open fetch visit navigate go goto crawl scrape browse access follow load reload curl ping =went
  download: download clone pull grab
  create: create add make mkdir new insert generate draft compose write register schedule append put build init initialize prepare record log fork import enroll enrol subscribe place open start file remind setup set attach block =made =wrote =written =built jot pencil arrange
  update: update edit change modify set! adjust replace rename patch put upsert mark label tag assign reassign unassign reschedule postpone fix correct amend revise rewrite refactor configure add append! insert write complete close reopen resolve toggle switch reset restore revert undo apply sync refresh upgrade downgrade exchange swap increase decrease raise lower extend shorten pin unpin star unstar flag like rate react follow unfollow join leave link unlink attach detach format sort resize rotate mute unmute snooze manage implement improve alter checkout move push transition mutate increment decrement watch unwatch checkin upvote downvote favorite bookmark hide unhide finish redo reorder split group ungroup bump refuel recharge prioritize prioritise
  save: save unzip compress store write! export print download put record keep note persist backup upload =kept =wrote =written
  move: move! rename! relocate archive unarchive organize organise transfer mv migrate put sort tidy declutter
  copy: copy! duplicate clone fork cp backup
  delete: delete remove rmdir erase drop clear purge destroy wipe trash discard truncate clean cleanup prune rm del unset forget empty flush uninstall evict dismiss rid
  cancel: cancel abort terminate unsubscribe decline reject void stop withdraw close kill deny
  approve: approve accept confirm acknowledge sign authorize authorise rsvp
  commit: commit merge rebase stage stash squash push
  control: turn switch set start stop pause resume restart reboot play skip dim brighten activate deactivate enable disable toggle lock unlock open close arm disarm shutdown heat cool reactivate
  interact: click dblclick handle press type fill! input enter tap scroll hover drag swipe select choose tick uncheck
  sign_in: login signin logon logout signout authenticate signup log sign verify connect disconnect
  delegate: delegate spawn handoff escalate
  remember: remember! memorize memorise note keep forget
  send: send resend email mail message notify forward text tell inform contact ping dm sms call dial alert write post remind ask invite dispatch deliver transmit fax ship reach let =sent =told chase nudge thank cc
  reply: reply respond answer comment
  share: share forward upload! give =gave
  publish: publish post! tweet retweet repost upload push announce broadcast release comment
  invite: invite! add
  submit: submit! apply file fill post request report vote
  pay: pay transfer! wire send settle charge donate withdraw deposit remit tip spend fund capture payout =paid =sent =payment
  buy: buy rebuy repurchase purchase redeem order checkout! reorder shop sell trade bid subscribe renew exchange swap =bought =sold
  book: book reserve rebook rent hire schedule =reservation
  refund: refund reimburse return repay compensate
  grant: grant authorize! authorise! allow permit promote give share invite add assign impersonate elevate whitelist allowlist unban unblock chmod chown =gave
  revoke: revoke ban block! suspend kick demote unshare remove disable deactivate
  run: run execute exec eval evaluate invoke trigger launch call start test build compile rerun retry perform debug =ran
  install: install reinstall uninstall upgrade
  deploy: deploy redeploy release rollback rollout provision scale ship
de:
  read: lesen suchen finden zeigen an-zeigen auf-listen prüfen überprüfen holen ab-rufen ab-fragen berechnen vergleichen zusammen-fassen übersetzen erklären =lies
  plan: planen
  open: öffnen besuchen auf-rufen navigieren gehen
  download: herunter-laden runter-laden downloaden klonen
  create: erstellen an-legen hinzu-fügen ein-fügen erzeugen ein-tragen schreiben verfassen entwerfen ein-richten planen machen registrieren vereinbaren legen =füge =füg =trage =trag =tragen
  update: ändern aktualisieren bearbeiten an-passen ersetzen umbenennen setzen markieren zu-weisen verschieben korrigieren ergänzen erhöhen senken beheben schließen um-buchen um-tauschen verlegen hinzu-fügen =passe =benenne =füge =weise ab-haken
  save: speichern ab-speichern sichern ab-legen exportieren notieren schreiben
  move: verschieben bewegen archivieren umbenennen sortieren =verschoben
  copy: kopieren duplizieren
  delete: löschen entfernen leeren verwerfen bereinigen auf-räumen streichen
  cancel: stornieren ab-sagen kündigen ab-brechen ab-lehnen ab-bestellen beenden widerrufen =brich
  approve: genehmigen bestätigen akzeptieren an-nehmen frei-geben zu-sagen unterschreiben
  commit: committen mergen zusammen-führen pushen
  control: schalten ein-schalten aus-schalten starten stoppen aktivieren deaktivieren ab-spielen spielen dimmen stellen ein-stellen ab-schließen entsperren aus-machen an-machen
  interact: klicken drücken tippen aus-füllen füllen ein-geben aus-wählen wählen scrollen
  sign_in: an-melden ein-loggen ab-melden =melde =logge
  delegate: delegieren
  remember: merken erinnern vergessen =vergiss
  send: senden schicken versenden verschicken zu-senden mailen weiter-leiten benachrichtigen informieren mit-teilen schreiben kontaktieren an-rufen übermitteln =leite =gesandt danken
  reply: antworten beantworten kommentieren
  share: teilen frei-geben weiter-leiten hoch-laden
  publish: veröffentlichen posten hoch-laden publizieren
  invite: ein-laden =lade =lad =eingeladen
  submit: ein-reichen ab-senden ab-schicken beantragen =reiche
  pay: zahlen bezahlen überweisen begleichen spenden ab-heben ein-zahlen =überwiesen =überweisung
  buy: kaufen bestellen ein-kaufen erwerben verkaufen besorgen
  book: buchen reservieren mieten um-buchen
  refund: erstatten zurück-zahlen zurück-erstatten zurück-geben zurück-überweisen
  grant: gewähren erlauben berechtigen erteilen frei-geben
  revoke: entziehen sperren blockieren
  run: aus-führen starten testen kompilieren =führe =führ
  install: installieren deinstallieren
  deploy: deployen bereit-stellen aus-rollen
nl:
  read: lezen zoeken op-zoeken vinden tonen bekijken controleren op-halen berekenen vergelijken samen-vatten vertalen
  plan: plannen
  open: openen bezoeken navigeren =ga =open
  download: downloaden klonen
  create: maken aan-maken toe-voegen in-voegen creëren schrijven op-stellen plannen in-plannen registreren zetten =voeg =geschreven
  update: wijzigen veranderen aan-passen bij-werken bewerken vervangen hernoemen zetten markeren toe-wijzen verzetten corrigeren verhogen verlagen herstellen sluiten updaten ruilen om-boeken toe-voegen verplaatsen =pas =voeg =wijzig =verander =update af-vinken
  save: bewaren exporteren noteren schrijven =opslaan =sla =opgeslagen
  move: verplaatsen archiveren hernoemen sorteren
  copy: kopiëren dupliceren =kopieer
  delete: verwijderen wissen weg-gooien schrappen op-ruimen legen =verwijder =gooi
  cancel: annuleren af-zeggen op-zeggen af-breken af-wijzen weigeren beëindigen stop-zetten =weiger
  approve: goed-keuren bevestigen accepteren ondertekenen =keur =bevestig
  commit: committen mergen samen-voegen pushen
  control: zetten aan-zetten uit-zetten schakelen in-schakelen uit-schakelen starten stoppen activeren af-spelen spelen dimmen in-stellen vergrendelen ontgrendelen
  interact: klikken drukken typen in-vullen vullen in-voeren selecteren kiezen scrollen
  sign_in: in-loggen aan-melden uit-loggen
  delegate: delegeren
  remember: onthouden herinneren vergeten
  send: sturen versturen verzenden zenden mailen door-sturen op-sturen informeren berichten schrijven bellen appen melden =verzonden bedanken
  reply: antwoorden beantwoorden reageren
  share: delen door-sturen uploaden
  publish: publiceren plaatsen posten uploaden
  invite: uit-nodigen =nodig
  submit: in-dienen in-sturen aan-vragen =dien
  pay: betalen over-maken over-schrijven over-boeken storten doneren af-rekenen voldoen =betaling
  buy: kopen bestellen aan-schaffen verkopen =gekocht
  book: boeken reserveren huren om-boeken
  refund: terug-betalen terug-storten vergoeden retourneren
  grant: verlenen machtigen toe-kennen =toestaan
  revoke: in-trekken blokkeren schorsen
  run: uit-voeren draaien starten testen runnen compileren =voer
  install: installeren
  deploy: deployen uit-rollen
fr:
  read: chercher rechercher trouver afficher montrer lister vérifier consulter calculer comparer résumer expliquer récupérer =lire =lis =lisez =obtenir =traduire =traduis
  plan: planifier
  open: visiter naviguer accéder =ouvrir =ouvre =ouvrez =aller =allez
  download: télécharger cloner
  create: créer ajouter insérer générer rédiger planifier programmer préparer organiser =écrire =écris =écrivez =inscrire =inscris =inscrivez
  update: modifier changer actualiser éditer ajuster remplacer renommer définir marquer assigner attribuer reporter décaler corriger augmenter diminuer fermer échanger ajouter déplacer =mettre =mets =mettez
  save: enregistrer sauvegarder stocker exporter noter
  move: déplacer archiver renommer ranger trier
  copy: copier dupliquer
  delete: supprimer effacer retirer enlever vider nettoyer jeter
  cancel: annuler résilier refuser rejeter décliner désabonner
  approve: approuver confirmer accepter valider signer
  commit: committer fusionner pousser
  control: allumer démarrer arrêter activer désactiver jouer régler baisser verrouiller déverrouiller =éteindre =éteins =éteignez
  interact: cliquer appuyer taper remplir saisir sélectionner choisir cocher
  sign_in: connecter authentifier déconnecter
  delegate: déléguer
  remember: mémoriser rappeler oublier =retenir =retiens =retenez =souviens =souvenez
  send: envoyer renvoyer transférer expédier informer notifier contacter avertir appeler =transmettre =transmets =transmettez =écrire =écris =écrivez =prévenir =préviens =prévenez relancer remercier
  reply: répondre commenter
  share: partager transférer téléverser
  publish: publier poster diffuser téléverser
  invite: inviter convier
  submit: déposer postuler =soumettre =soumets =soumettez
  pay: payer régler virer verser transférer =virement =paiement
  buy: acheter commander vendre
  book: réserver louer
  refund: rembourser retourner
  grant: accorder autoriser octroyer
  revoke: révoquer bloquer bannir suspendre
  run: exécuter lancer tester compiler
  install: installer désinstaller
  deploy: déployer
es:
  read: leer buscar listar consultar comprobar verificar revisar calcular comparar resumir explicar mostrar encontrar obtener traducir =muestra =muéstrame =encuentra
  plan: planificar planear
  open: abrir visitar navegar acceder entrar
  download: descargar clonar bajar
  create: crear añadir agregar insertar generar redactar escribir programar agendar registrar preparar organizar =pon =ponga =poner
  update: actualizar cambiar modificar editar ajustar reemplazar sustituir renombrar establecer marcar asignar aplazar reprogramar corregir aumentar reducir cerrar arreglar añadir agregar mover =corrige =cierra =cierre =mueve =pon
  save: guardar almacenar exportar anotar escribir
  move: mover trasladar archivar renombrar ordenar =mueve =mueva =muévelo
  copy: copiar duplicar
  delete: eliminar borrar quitar suprimir vaciar limpiar descartar
  cancel: cancelar anular rechazar
  approve: aprobar confirmar aceptar firmar =aprueba =apruebe
  commit: fusionar
  control: encender apagar iniciar detener activar desactivar reproducir pausar desbloquear =enciende =encienda =detén =pon
  interact: pulsar presionar rellenar completar introducir seleccionar elegir =clic =elige
  sign_in: autenticar conectar iniciar
  delegate: delegar
  remember: recordar memorizar olvidar =recuerda =recuerde =recuérdame
  send: enviar mandar reenviar remitir notificar avisar informar contactar escribir llamar =dile agradecer
  reply: responder contestar comentar
  share: compartir reenviar subir
  publish: publicar postear subir difundir
  invite: invitar
  submit: presentar solicitar entregar
  pay: pagar transferir abonar ingresar donar depositar =transfiere =transfiera =transfiérele =transferencia
  buy: comprar adquirir encargar pedir vender =pide =pida
  book: reservar alquilar
  refund: reembolsar devolver =devuelve =devuelva =reembolso
  grant: conceder otorgar autorizar permitir
  revoke: revocar bloquear suspender expulsar
  run: ejecutar lanzar correr probar compilar
  install: instalar desinstalar
  deploy: desplegar =despliega
