"""The 8,000 commonest English stems, commonest first.

Written by `scripts/word_order.py`.
The order is that of the vocabulary of Google's BERT (Apache License 2.0).
"""

STEMS = """
 the of and in to was he is as for on with that it his by at from her she you had an were but be \
 this are not my they one which or have him me first all also their has up who out been when \
 after there into new two time would no what about say we over then other so more can if like \
 back them onli some could where just dure befor do make school through than now year most world \
 may between down well three while will later citi under around did such use state person part \
 know against your mani second universiti both nation these don off way until re how even get \
 head didn team american becaus de born unit film sinc still long work south us becom ani high \
 again day famili see right man eye hous season war includ take life north same each call name \
 much place howev go four group anoth find win area here away seri left home music best hand \
 number compani sever never last john veri album end good too follow releas game play littl begin \
 district old want those side hold own earli counti ll leagu west face think govern march come \
 small general town june line base someth septemb look along internat air juli club januari octob \
 our august april york few east show member colleg father public five set station church next \
 former novemb room parti locat decemb age system let love though everi song water centuri \
 without bodi black night within great woman singl ve build larg popul river band white start onc \
 should servic top british open death king move local child februari book whi door need presid \
 order final road wasn although due major die villag third ask turn st togeth receiv main son \
 serv differ behind himself feel power footbal law voic near park histori saw mother armi point \
 front help english street art late award young put publish countri divis across tell often ever \
 french london center six red lead light among speci realli accord central half form origin give \
 offic enough lose full must live german player run busi communiti cup might million land court \
 develop short round ii km class stori alway sure research almost director council la career \
 thing island couldn car close forc better free support control field student educ marri noth \
 record big insid level anyth continu jame militari establish non return doe titl write foot \
 william far co associ hard alreadi championship human western depart hall role various product \
 heart fire version televis royal produc act case societi region present radio period least total \
 keep england wife program per brother mind special am soon polit georg creat further abl reach \
 david union join upon done import social inform either appear posit ground rock dark elect board \
 franc hair cours arm site polic girl instead real sound word moment someon summer project \
 announc san less past blue found al india america design consid northern god stop battl toward \
 european outsid describ track today languag hear profession low australia mile california yet \
 green tri blood southern scienc mayb everyth match squar mouth video race leav abov daughter \
 space museum chang middl common tv post lake seven ten paul minist month chief canada sea \
 similar modern bring rest hit mr floor event thoma robert care kill train star week finish \
 railway rather news health send exampl term michael current yes despit gold stage fact dead \
 popular germani probabl result pull friend stand money mi sign eventu meet tour averag minut \
 festiv deep kind decid usual eastern seem episod bed add tabl indian privat charl rout avail \
 idea throughout centr addit appoint style eight construct press mean wall remain studi institut \
 oh chines sometim possibl australian type brown forward talk process food debut seat perform \
 committe featur charact herself els lot strong russian rang hour peter morn dr sell quick direct \
 guitar china list media uk smile myself coach provinc wouldn whole boy offici grand census europ \
 attack japanes henri cross alon action lower network wide washington japan hospit believ sister \
 sir hadn ship academi shoot below bad involv largest bank futur especi mark movement section \
 femal magazin plan professor lord longer sit walk hill actual civil energi model size thus \
 aircraft complet data captain fight vocal richard bridg fourth stone medic manag self lip \
 competit entir technolog feder tournament bit pass hot independ kingdom mari spend fine doesn \
 report jack fall rais itself stay true studio sport replac pari saint leader theatr whose market \
 capit parent spanish canadian earth cut degre bay christian natur higher bill coast provid \
 previous senior ft valley organiz onto confer queen secur interest allow master earlier phone \
 matter smith happen campaign los breath mid certain date italian african artist deal mine \
 industri everyon republ collect librari primari older via heavi attent anyon africa length \
 finger command staff skin foreign governor okay medal sun cover job introduc chest hell success \
 reason standard novel trade sourc rose guy goal chapter nativ husband limit enter oper mountain \
 relat roman key texa cold channel tradit danc clear approxim nine van princ question activ \
 ireland silver author sens econom twenti isbn speed edit regular histor whom shake movi \
 secretari prior chicago read foundat view engin score airport properti readi immedi ladi \
 contract themselv navi writer practic singer glass commiss requir forest cultur access attend \
 test coupl cathol martin catch execut chair quit shoulder hope decis defeat municip whether \
 structur offer slowli pain ice paper mission note individu plant except comput figur \
 relationship issu signific loss gun ago highest male mexico problem distanc commerci annual \
 famous drive neck surfac caus itali understand greek highway wrong hotel joseph doubl castl \
 incom review assembl bass initi parliament experi particular window drop miss babi break edg \
 rememb polici carri stadium bar sex angel evid assist soviet upper step wing youth financi actor \
 numer nod arriv sorri complex beauti victori templ chanc perhap metal bishop lee launch tree le \
 retir subject prize contain yeah theori empir sudden wait trust happi camp champion religi \
 zealand port ancient tom corner repres watch legal anti justic materi simpli respons loui fast \
 answer straight increas rate administr virginia el overal winner basketbal leg guard beyond cast \
 doctor mm flight cost effect winter larger chairman grow isn pay fail select hurt fort box \
 regiment journal edward pretti irish scene spring junior mike fellow beach marriag rule oil \
 florida expect nearbi congress sam peac recent iii subsequ cell varieti agre pleas poor joe \
 pacif attempt wood democrat piec prime rural touch township soldier pennsylvania closer claim \
 jone physic editor fill genus specif super mom therefor status fear store wale minor spain tower \
 focus vice frank parish separ golden hors fifth branch stare secret basebal exact choic discov \
 travel compos truth russia ball color kiss dad wind ring refer digit greater metr slight crew \
 troop hundr weight creek sleep memori defens code valu jewish safe judg whatev corp realiz pre \
 alexand gaze lie spread scott letter situat mayor transport worker extend express normal chart \
 multipl border host daili mrs piano heat cannot earn drama era grade difficult machin territori \
 squadron iron sky speak charg knowledg kilometr remov articl campus simpl push britain cd soft \
 boston latter easi acquir poland qualiti presenc mass broadcast jean share imag influenc wild \
 emperor electr abil promot yellow ministri throat smaller politician latin lack pop consist \
 estat pressur johnson newspap jr chris olymp onlin condit beat element vote carolina text global \
 block shirt francisco purpos et dutch duke ahead gas twice safeti serious lieuten firm maria \
 amount mix daniel propos perfect agreement affair contemporari prison save kitchen label intend \
 academ nice teacher corpor ben shut drum victoria opera graduat function von mention pick recogn \
 protect pictur notabl exchang percent fish elizabeth garden volum hockey besid settl compet \
 repli draw actress marin scotland steel glanc farm steve risk tonight magic gray screen dog \
 resid bus none secondari literatur polish destroy fli founder household lay reserv usa galleri \
 younger approach urban avenu fulli growth page honor jersey advanc reveal basic infantri pair \
 equip visit evening search grant effort solo treatment buri republican primarili bottom owner \
 israel jim dream bob spot contact ed soul accept del split price capac basi trial guess naval \
 whisper median sydney columbia strength tear senat card asian agent softwar warm suppos com pro \
 transfer lean candid escap asia potenti entertain traffic jackson murder slow orchestra haven \
 agenc bbc teach websit comedi unabl storm rugbi environ scientif grab boat typic damag princip \
 divid dedic mount ohio driver empti sort thank berlin promin account freedom necessari alex \
 headquart alongsid des simon andrew suggest learn sweet technic easili tooth settlement scale \
 renam ray max enemi semi joint compar scottish leadership analysi georgia captur anim deputi \
 guest toni combin method challeng huge battalion rise crime facil path platform assign rich aliv \
 concept conduct wear buy holi ocean purchas coffe occur declar appli concert jazz brain paint \
 fleet tax nick michigan count content birth palac critic refus fair laugh surround particip \
 format lift connect rome medicin laid taylor santa adam tall yard entranc choos beneath resourc \
 nomin silenc zone defin gain thirti moon adopt christma regist apart iran premier du unknown \
 generat brigad quiet cloth impact weapon partner flat theater suprem suffer wilson kid internet \
 worth background quarter kong hong architectur diseas railroad inc wish arthur thought harri \
 densiti crowd illinoi stomach tone uniqu anyway liber der vehicl thick dri drug theme creation \
 strang colonel revolut bell silent rail relief combat shape determin sale oxford heritag fiction \
 distribut sight interview estim reduc toronto damn motion sixth en rear twelv dress audienc \
 brazil spirit notic etc eric tight troubl drink vampir rank newli wave phase massachusett pilot \
 unlik philadelphia bright crown roof respect tongu circl fox korea bronz brian expand sexual \
 suppli yourself inspir labour fc vision draft brand classic trip jesus entri neither trail \
 atlant labor nose afraid identifi intellig cancer stephen imperi grey jason sunday swedish avoid \
 extra uncl messag surpris fame hunter citizen davi environment confirm shit di exist opportun \
 nor shop opposit pakistan realiti bare wine convers faculti northwest documentari nuclear stock \
 grace eat altern bag cemeteri sarah cricket ride exhibit target ear explain rain injuri occupi \
 netherland clean billion constitut maximum franci jose ontario bear core roll perman fun lewi \
 chamber ryan height lyric snow oldest orang qualifi interior appar succeed thousand dinner fan \
 heavili greatest conserv bowl plus economi duti speech princess shall poetri desk passeng sharp \
 acr ass weather fund check adult cm southeast lane applic bc les prevent display ex earl cool \
 obtain portion reaction dean peak counter religion chain rare miller convent aid mobil squad \
 wonder crazi sword weren philosophi categori anna sweden wolf frequent abandon kg literari \
 allianc task entitl throw factori tini soccer matt fm achiev defenc internal persian arrest \
 otherwis cambridg elementari crimin conflict worri signal bird truck programm ad communist \
 detail faith sector patrick korean fuel evil brief ident address pool web planet ian ann invit \
 briefli climat walter wors albert desir northeast danger gate doubt wooden multi poet communic \
 violenc copi prepar ford investig skill electron ultim sing restaur tomorrow fashion christ ward \
 da pope flow fresh wrestl approv employ suit frame angri thin temperatur statement ali inhabit \
 extens narrow jane flower promis somewher object bureau cape presidenti legisl artilleri strike \
 un kevin anymor pp attorney fit dan billboard agricultur seek dave admit mexican charli hole iv \
 howard credit moscow accid prove hey stuff slid expans cat anthoni melbourn oppos sub southwest \
 architect failur plane map camera tank listen regard wet introduct metropolitan link ep fighter \
 inch gene anger fix dvd khan domest worldwid chapel mill turkey pocket antonio unless circuit \
 concern attach journalist journey convert provinci aren negat asid knight lap survey ma nois \
 billi guid bedroom priest resist motor giant equal comic patient hide solid afternoon wed canal \
 sr kim treati turkish recognit cathedr broad knee incid norwegian handl cheek contest advantag \
 emergenc wrap pink somehow bachelor seventh alan assum chemic personnel roger jeff portugues tie \
 devic threat progress hire manchest nfl forev tenni saturday junction hip incorpor neighborhood \
 ceremoni visual stair decad inner kansa hang schedul downtown engag austria clock norway pale \
 victor employe plate tropic minnesota philippin retriev anderson gordon vietnam outstand muslim \
 folk demand observ lawyer kelli string pleasur budget item colorado philip deriv surviv mental \
 jake jew distinguish ltd sri extrem athlet loud shadow arena user tim contribut dragon dougla \
 awar johnni jordan flag invest samuel shock capabl clark row wheel session familiar biggest hate \
 maintain hamilton request injur underground walker tunnel stupid cabinet indiana behavior \
 protein gentl chase morgan burn wake mirror jimmi inde imposs singapor historian wisconsin invas \
 argu painter diego egypt experienc missouri vol switzerland reform ha forget massiv resign allen \
 tennesse lock improv wound univers sick pack merg anniversari coal brick dynasti queensland \
 crisi refere arizona coloni formal palm lucki rescu juan weekend luke cash deliv affect instal \
 swiss hollywood lincoln shore file proper maryland jump constant trophi partnership factor \
 musician cri bound oregon indic hero houston medium somewhat cycl beer moor frederick eleven \
 worst weak arrang chin loan universal bond fifteen pattern disappear translat arab insur shift \
 cave prix warn coat plot smell feed golf favorit knife vs financ quebec opinion manner discoveri \
 confus tire stream techniqu commit measur horror sand salt calm dam runner rush greec consecut \
 matthew sigh sq document steam accus islam organis bruce mad lit concret tast composit faster \
 amateur adjac twin tokyo obvious ridg storag carl conclud desert termin sequenc borough constitu \
 creativ cousin margaret montreal mode jan andi rough threaten meter meanwhil repeat grass czech \
 tea appeal solut pierr classif glad belt rachel hungarian expedit gift childhood fifti mathemat \
 mph smoke isra kentucki grandfath emma profit argentina truli li lawrenc cole detroit miami \
 enjoy poverti ethnic gay gari accompani residenti acid alic mail jonathan strategi net forti \
 cook equival commonwealth distinct ill rio imagin formula ensur scheme occasion favor contrast \
 hunt instrument victim danish christoph demon sugar earliest balanc belgium slip carter visibl \
 iraq fifa commune zero legend bathroom option tail clay afterward jaw visitor aviat russel kate \
 temporari swim forth smooth ghost audio bush eddi honorari dalla pure racial harvard ceo \
 parliamentari benefit flesh dublin louisiana membership coastal mediev scholar rice makeup \
 definit collabor boss ms baron birthday soil dioces ncaa offens shell shouldn waist plain ross \
 organ resolut manufactur kennedi whilst moth crash carlo cabl marshal depend bottl reject \
 respond denmark treat graham talent commission reign restor photographi oklahoma disc grin \
 seattl robin paus atlanta unusu prais las satellit hungari deck poem norman stick speaker rifl \
 domain dc reput elimin ceil script leather austin mississippi rapid admir parallel charlott \
 guilti tool gender fruit laboratori nelson fantasi aunt tribe aspect suicid amongst bone ukrain \
 abc kick edinburgh column broadway gather ty snap solar cavalri iowa wast index franklin chariti \
 thompson stewart tip flash landscap friday singh eighth fred adapt bomb ukrainian surgeri \
 anywher odd sean portug orlean dick debat kent puerto cinema guitarist depth panel struggl \
 peninsula emerg vienna metro shoe tamil songwrit instanc heaven scare passag superior retain \
 malaysia warren mainten alli advic alabama cleveland hat batteri smart soundtrack lb coalit \
 funni outer ambassador roy campbel dna loos ethan gonna monster frequenc gang plastic easier \
 gulf blade expos pan nervous elector ownership mac shield assault socialist abbey monument \
 licens throne jay charter cloud oak connecticut wright colour crystal context welsh gabriel \
 jerri forehead mp remix occup print nichola brazilian strateg root correct und alfr hop stanley \
 robinson wayn welcom austrian exit strip wherea deepli adventur bobbi rick jami compon cap \
 protest ca ottoman symphoni boundari consider ton cooper dear illeg appl revolutionari holiday \
 harder jacob circumst destruct grip classifi liverpool donald baltimor honour mechan till statu \
 commerc indonesia meat baker orthodox depress nake clair mutter sentenc emili vessel spiritu \
 bend virgin parker minimum murray lunch danni compil keyboard fals blow belong pittsburgh \
 indigen jon barri ah oliv susan attract spell romant ye photo custom logan reviv modifi upset \
 raw phil detect vincent diamond coverag luca extern franchis helen bibl successor percuss celebr \
 il profil clan romania nobodi shrug fault rhythm breakfast carbon violent ken killer gradual \
 dollar chemistri legislatur disney uniform integr purpl deni liquid karl influenti morri intens \
 experiment twist pace nazi mitchel ny blind basin monasteri manual couch descript appropri mere \
 tag sebastian tripl elder julia warrior benjamin julian convinc stronger amaz declin versus \
 merchant output finland barbara absenc ignor dawn lui kw expens nba symbol shower sheriff \
 characterist aim button ratio summit angl juri foster pant evan dozen advertis patrol lifetim \
 principl birmingham sponsor rob acoust creatur longest harbor dust josh milk infrastructur \
 thailand leon archbishop pitch blake girlfriend serbian henc sad scent fur dj hp scientist dirti \
 penalti burst portrait seed pole rival stabl alpha grave alcohol mysteri devil habitat larri \
 remot cotton preserv cite vast scholarship cbs joy knock eve gap fate excel na youngest climb \
 discuss choir jacket revenu nevertheless neil terri clinic brooklyn catherin fuck farmer ninth \
 pride hugh evolut ordinari comfort shout tech encourag taiwan represent panic cargo fat occas pa \
 cabin utah marcus muscl victorian transit warner bet permiss slave terribl seth uefa possess \
 mall harrison elev asleep ash argument leo concentr hispan guardian extent emot mason bloodi \
 controversi diamet steadi mistak phoenix violin departur richmond spin funer gear liter connor \
 random sergeant transmiss op sacr suspend portland luck hull expert layer sculptur jerusalem \
 latest lloyd statist deeper recommend arkansa mess greg eagl recov egg keith delhi turner pit \
 belief mate withdraw bonus fled glasgow nbc portray bernard justin hallway ralph distant \
 continent spider bite intent egyptian bow tourism tiger domin vi nurs partial tape psycholog \
 essenti duo civilian hebrew tommi carrier intersect beast hudson lab nova bench costa behalf \
 unfortun rocki sieg friendship honey ami collin wildlif prefer laura pregnant denni suspect boot \
 instant weird automat businessman alleg ph mood perri venu jet remaind passion biolog boyfriend \
 dirt buffalo ron segment fa abus genr stroke stress exercis abroad dramat thereaft madrid \
 widespread tale todd monday vancouv oversea descent substanti regim switch zane ted proof lp \
 cream volunt manor silk milan donat ventur deliveri enterpris witch remind copper pete inter \
 colin elsewher scream tension submarin finnish defend pat affili stuart villa belgian fold \
 resort demolish han luci lion photograph craig beth nobl debt percentag yorkshir erect ss confid \
 ceas telephon retail chile sixteen comment hampshir innoc dual pound regul afghanistan rico \
 liberti asset bigger releg tribut leaf butler romanian forum lisa gmina madison hurrican rev \
 bristol elit valuabl disast democraci freyja loop absolut sole prayer spencer doorway bull lover \
 midnight conclus thirteen lili mediterranean nhl proud sampl drummer guinea murphi attribut horn \
 ain steven autumn ferri oppon corridor stretch sheet triniti cattl manhattan grandmoth vega \
 caribbean desper trio raf nathan bat murmur interrupt pioneer harold aaron delta mini chorus \
 tend indoor load shot updat jail wealth ranger suffici rebuild cardin flood muhammad whenev \
 moral repair viewer reveng punk bath inning illustr nearest voter clinton beij andr radar \
 suitabl dismiss hms ban pine wrist atmospher voivodeship bid timber cameron recoveri uss serbia \
 laughter noah ensembl therapi peopl pearl everywher ballet lanka herbert outdoor derek swept \
 exclus bangladesh tube wealthi thai isol insist pen fortun ticket enforc wider lowest owen \
 gregori furthermor peru reed chancellor mask eldest flame reduct wire advisori endem settler \
 pursu consum eu compound mansion ivan deploy frown kilomet perspect terminus duncan alien fist \
 derbi swallow patent sara character slide hawaii jurisdict adelaid se swing implement steal \
 certifi colombia garag recal rage harm nigeria breast furnitur pupil cuba client alaska linear \
 thrust latino genet terror lightn fee wit lodg skull hood rebellion wang missil devot activist \
 porch worship fourteen packag decor chess sail oscar joan garcia harbour jeremi jacqu reloc \
 amend companion simultan volleybal toss scout shove munich tenur vertic romanc pc craft www \
 honest tyler yesterday virtual snake immigr radic eas prefectur blame hungri rub beam sur \
 subsidiari armenian sao microsoft sweat physician exposur sandi explan isaac hart stake tourist \
 regardless closest sultan riley aboard slam baptist ongo interstat organic playoff hindu error \
 tier plenti trap excit sink ho athen denver welfar suburb trick divers belli yell conductor \
 sensit hello disput globe rocket amsterdam inn airlin pm archaeolog interpret devon impress \
 barcelona sullivan jefferson jess grandson hi gaug trace raymond thumb serial bulgarian demonstr \
 kyle alberta underneath reliev acquisit phrase cliff merger nee gilbert assess cafe difficulti \
 swung jennif grove sum substitut recept reflect destin parad florenc harvey incumb framework \
 pedro freez procedur olivia shelter brisban marbl comprehens oxygen leonard inaugur iranian \
 attitud mainstream mar dakota norfolk unsuccess explos helicopt congression inspector bitch seal \
 divin examin punish unincorpor nevada squeez dylan dine martial manuel eighteen brush ivi \
 congreg curv restrict negoti arnold bold intermedi margin ruler gothic intellectu elig buse \
 widow syria cincinnati collaps recipi maritim goddess clerk surrend databas ideal beetl soap \
 anglo shorter retreat tough coin wallac locomot comparison topic nephew sierra ibn fortress sa \
 recognis carv bread beaten northwestern merit youtub em submit virus drake marc stem leed nowher \
 fellowship relev shah tenth vers corrupt instruct inherit revers emphasi arch rabbi watson \
 payment uh nanci venic fastest sexi adrian ruth touchdown favour ok scatter holland permit \
 diesel kenya den resum drag rider servant blink input meal everybodi cylind bullet logic \
 croatian evolv healthi fool chocol wise pradesh chicken artifici gross correspond convict cage \
 carolin dialogu narrat stranger mario br trent buddhist mauric yale bike altitud mous revis \
 veteran theolog legion cancel excus liga variabl curious bin legaci renaiss symptom bind \
 vocalist dancer grammar gospel ya sc diplomat hitler orient fundament hardwar confeder guilt \
 chuck magnet petersburg bulgaria otto phd reader pitcher reservoir bennett monitor signatur \
 ranch encount calendar cruz croatia shakespear basement hook uncredit fade dare phillip furi \
 obama effici arc min raid breed induct axi montana karen anchor tomb vari newcastl faint innov \
 claud mixtur peer tissu logo rope ottawa francoi saudi advoc armor divorc abraham jo temporarili \
 matrix puls curl bengal usag anni certif warsaw jessica mutual circular eugen vulner depict dame \
 heir enorm lesson nepal ram googl brad louis renown liam plaza shaw sophi brilliant mainland \
 server pleasant seiz jerk beta radiat warmth southeastern nate sin berkeley joke trunk roland \
 qualif archiv heel artwork judici abu float fake lesser interfac amanda saxophon monk auto \
 interact ce outbreak glori sequel conscious http awak ski enrol rooki brow somebodi biographi \
 warfar fabric dissolv lt ralli accur undergradu specialist venezuela shed fluid footag jare prey \
 exil lebanon wipe shanghai marvel variant pirat sheep capita manuscript deem variat relax curs \
 azerbaijan heavyweight nicknam editori grid tighten earthquak miguel brook consumpt molecular \
 felix civic graphic realm autonom delay workshop militia trump canyon harsh eyebrow embassi \
 wellington hannah soni swear xi commenc stanford nashvill courag garrison hamlet rebel literaci \
 ruin jenni hasn freight sixti bastard newton deer delawar boulevard barrel pursuit consequ \
 shallow depot ernest kane rod preston blast descend montgomeri span chao fewer sanctuari mud fbi \
 uniti harper bore handsom closur thunder nebraska linda facad satisfi argentin dale cork dome \
 panama equat bryan um quartet melodi disband sheffield gasp maggi sts pour creator elli extinct \
 hug complic poll clench therebi quantum spine cdp humor administ semifin commentari bother \
 roosevelt halfway crack imprison neighbor wolv marathon transform cruis carol punch alarm daddi \
 guidanc liu tactic della arrow tender bitter advisor escort spare colleagu suck pile pragu \
 suspens landmark fenc tortur recreat survivor pond spi predecessor coup glow dig andrea feat \
 barn casualti stern auckland pipe ba trevor merci spectrum yang epic compris shane lopez \
 sacrific judgment perceiv hammer mtv baronet tune das missionari neutral oral shade seminari \
 michel refuge mercuri syndrom porter hamburg identif upstair purs widen santiago celtic fisher \
 recruit byzantin reconstruct farther diet sake au spite sensat blank vladimir accommod orbit \
 cult sofia sustain disord northeastern mia crop violet blanket canton southwestern prototyp \
 voyag alter moder protocol pistol brass math doug dimension dynam pronounc grate quest uncomfort \
 boom chen barrier quinn diana mosqu tribal chees palmer chester treasur wu download registr \
 preliminari brandon invent ps exterior intervent log lectur salli favourit vermont lo invis isl \
 relay backward explor midfield stefan cannon blond kenneth malcolm essex slaveri fairi cassi \
 wash cop vinyl marco frontier growl curriculum loyal accomplish lesli ritual kenni vii napoleon \
 hollow hybrid jungl friedrich platinum theatric col rubber glen heal id provis columbus \
 tributari te assur org prestigi grammi ronald bailey allan essay flute consult proceed kit \
 kerala yugoslavia buddi methodist burial batman discontinu bo dock stockholm lung manga mumbai \
 iraqi robot bride abolish pot joel overhead franz reconnaiss johann acknowledg alley palestin \
 bradley grain patch afford infect nationalist legendari interchang gen graviti amber vital powel \
 doctrin elbow screenplay indonesian pet enzym kyli disciplin manila hunger fever monica \
 testament reid congo si casey regret streak rape syrian sprint upcom pub tens echo nationwid \
 guild motorcycl liz elena bye precious absorb booth pianist citizenship exhaust wilhelm \
 quarterback urg hectar ace holli twentieth airfield galaxi nest chip tan shaft paulo paradis \
 tobacco tran renew vietnames holm md colt holder butterfli nerv cherri trailer carriag goodby \
 appreci toy joshua enabl collar bunch facebook superintend episcop frustrat giovanni nineteenth \
 laser array circul armstrong discrimin cottag ni horizon ellen jamaica rip fernando playstat \
 patron navig behaviour georgian export solomon swift seventeen rodriguez princeton sox entiti \
 hank criteria oakland geograph milwauke conquest dub halt brave brunswick doi curti predomin \
 somerset ugli zoo horribl bueno fierc dictionari vector stabil chan punjab altar gestur pastor \
 thigh unexpect abrupt migrat pin compact collegi quarterfin roster hurri oval martha sharpli neo \
 griffin java arabia dee pierc hindi casino runway nasa refug rent suburban massacr ammunit \
 terrain fork chelsea durham cab perth palestinian finn simpson betti moreov particl tent evalu \
 extraordinari inscript wednesday chloe ashley cluster sunlight zhang dialect canon tuck maker \
 quot franco aria eva closet apollo rat necessarili ac flip cent truste disappoint notion durat \
 trumpet hesit brussel theoret hint aggress optic width mcdonald strict copyright investor jam \
 miranda michell privaci hugo harmoni valid lynn glare nina dive gibson albanian marsh routin \
 enhanc er substanc enlist piss rebecca capitol visa costum indi compens surgeon thursday arsenal \
 westminst rid anglican knot alumni lighter fraser whoever portal scandal gavin advis instructor \
 terrorist teenag interim duck teen thesi abbi eager overcom newport glenn shame prompt prioriti \
 bomber nicola cartoon katherin breez lone henderson richardson banner candi remark ordain edmund \
 trigger alert penn sussex sibl indianapoli rosa inland counsel profess chronicl bleed cure con \
 scope hardi heather tenor gut herald wagon luxuri tin fountain triangl darl convoy troy accident \
 joey outcom steep bosnia configur toll lobbi philosoph shrine aggreg cox phenomenon savag insan \
 reynold lifestyl edgar mo mama atom hub conjunct awkward currenc kumar underw steer elabor \
 melissa vein sunshin chi solv ethic huh ana molli consent layout bulk hometown neighbour admiss \
 wingspan antholog lancashir forgiv cuban aw dimens dant goalkeep groan burton gerald milton \
 circus uncertain slope copenhagen sophia fog accent larva garrett specifi scotia matur luther \
 kurt rap aerial ferdinand es nonetheless startl ghana stain demo ap diari util conspiraci shine \
 footstep cyprus loyalti upgrad gym miracl insect ourselv hydrogen amazon kati dens jin randi \
 tang warehous monro bang alec granit miner aborigin stan stark rhode skirt est impos limeston \
 nomine memphi disabl amus aa frankfurt corn referendum disk unconsci incred clue sue idaho chad \
 mortal tucker kingston yu carson os whitney geneva pretend plateau maya freestyl rover hiv \
 tristan classroom prospect diploma thermal auxiliari feast iata morocco treasuri lithuania dish \
 geolog stumbl brien cake nicol tuesday bassist stun fraud torpedo anton wisdom surveil lawsuit \
 healthcar theorem trend aka horizont hawk gorgeous vicin decreas pakistani willi burk heath \
 algorithm powder elliott brigadi jacki tate darker cigarett specimen explod finalist cia wilder \
 onward robertson tampa blog ai malta inquiri automobil viii tilt grief furious euro cohen poison \
 surrey wireless ridicul mose vanish morrison istanbul absent rotat petit janet satisfact custodi \
 deliber observatori comedian pinyin novelist canterburi oslo embrac ibm jealous contin dorothi \
 marina doc excess holden stack lanc storylin majesti spike dos bradford raven travi proven \
 voltag pillow butt gage telegraph len expel casual collector silli nintendo downstair chef \
 suspici afl vacant uganda pregnanc condemn lutheran cheap decre saxon proxim idiot deposit \
 contrari magnus glacier im edwin upright bolt delic abstract xavier nail windsor plantat equiti \
 saskatchewan drift veget revolt sooner fusion nato skate leas flora anxieti rubi tel bout taxi \
 emmi frost rainbow rainfal assassin nightmar dominican deserv orlando intact armenia calgari \
 valentin marion proclaim theodor courtyard gonzalez consol minim mont everyday buck presbyterian \
 carpet upris cute conceiv millennium cello veloc ji cardiff rex beard render competitor sculptor \
 catalogu arctic ion raja bicycl wow lawn gentleman lighthous predict calcul strain winston \
 deceas bradi caleb crush hon bless protagonist hay endang magnitud backup zurich ahm mit biblic \
 terrifi pump genuin plymouth lou tara trembl antarct crap crucial faction atop lancast hopkin \
 erik lyon bros empress cal acclaim chuckl clara mild towel eden helena beck filipino wizard idol \
 albani deleg notr belgrad lauren alexandria abdul salari reunion ludwig alright wagner intim \
 slovenia brighton cruel trek boe isabella keen bacteria belfast ussr lithuanian anybodi rib \
 sphere martinez cock embarrass fragment premis fin alpin freeli jace sleev pier frighten trainer \
 pig wicket email aros reward ecuador oblast vale ch shuttl bach forbid cornwal salem bruno \
 fantast toe machineri resolv julius propaganda iceland bombard tide concerto macdonald albania \
 daisi tap sudan helmet angela mistress finest hostil boxer fr adjust habit ballot supervis \
 soprano wick sunset lamp app rabbit freshman slot jill tackl baroqu destini altogeth consensus \
 feminist auction artifact strongest twitter halifax allmus mighti smallest precis alexandra \
 viola ari barrack springfield maiden consolid berri wheat nobel inclus blair geographi bee cc \
 eleanor react afc manitoba su lineup airborn edmonton renov infant bankruptci aftermath pavilion \
 carpent ladder reliabl rochest rao reverend stiff napl crawford traci ka ribbon unifi flagship \
 sanchez inspect induc flee tragedi hanna salvador wanna fletcher hector nash walt unclear madam \
 government undertaken monkey fatal copa grasp percept damp tug wyom newman curios graph dull \
 meredith moss accuraci raider secular kat superman penni criticis freed wade ham likewis gotta \
 doll myth sharon sip coordin entrepreneur councillor synonym swan jona sofa canva keeper rivalri \
 rapper speedway postal maxwel estonia potter recur cognit claw nadu roberto bce wrestler infinit \
 ink presum finit staircas noel patricia nacion chill etern tu prussia fossil limb ernst frog \
 perez rene pizza prussian molecul regulatori sworn hypothesi upward ancestor yield hd synthesi \
 modest voluntari homeland static valv luxembourg alto carrol fe receptor norton ambul johnston \
 eleph gloria mentor badg ahmad allison ankl merced dagger pollut subway jeffrey membran timothi \
 rectangular fiscal teammat basket anonym courthous proport sec complaint forb overwhelm \
 autobiographi natali countrysid scorer invad enclos hurl cruiser freeway ore maid jorg dove mann \
 burden que provision complain endless juic krishna mick thriller arcad sage snail shannon fi \
 laurenc seoul vacat churchil prohibit savannah testimoni mlb kay charleston shatter triumph \
 portsmouth mandatori loser cologn seventi cornel webb budapest ava suspicion yo conrad sterl \
 jessi rector christin volcan warrant slender subfamili newer rhine heinrich gastropod facilit \
 easter ra yank velvet vic primit tribun baldwin neighbourhood donna pr espn highland geometri \
 louder slovakia prairi rafael tonn curtain preced shi worthi detach sherman reinforc duchess \
 outfit walsh mickey geoffrey archer dawson neal stanc dealer coral mapl polo simplifi watt jule \
 genesi mt rebound burma woodland moist santo drain subspeci ulster matern gerard genius duchi \
 momentum placement sovereign claus thame sketch yanke rotten charm hal ultra dot salon citat \
 winnipeg mist alloc cairo jenkin interfer portfolio armour robe ab distract jerom cart gravel \
 charit calvin shepherd terrac pdf shelf crest hatr clare ethiopia longtim embed slap reli \
 thomson anticip iso morton agn screenwrit straighten philipp playwright haunt licenc iri sutton \
 lick silva ricki greet supernatur cow strait gaelic liner zoe sabha driveway harvest bate reluct \
 threshold algebra ira wherev assumpt gentlemen roller leipzig screw strand scar dwarf bori yuan \
 mob gameplay rehabilit envelop rumor leicest subtl kerri ferguson premiership ne bengali prof \
 remnant dana baltic ought sailor shirley fanci madonna bark gymnasium liver tobi oath doyl \
 evangel nixon cement carnegi embark hatch guarante essenc filter crane hammond immun perci \
 twelfth regent damon mikhail lu realis abort acut mytholog steadili nottingham kirk wa \
 minneapoli modul algeria mc nautic pie alma munster mack soup crater tornado sanskrit cedar \
 dixon stamp exam happili kidnap emigr knockout violat lang agenda ancestri potteri ki debri \
 asylum buddhism teddi gazett dental utc zimbabw francesco hiss lynch mandat mackenzi lin mhz \
 samantha genera wei rim belov shark riot indo carmen owe abbot sidney conquer diagnos vernon \
 auditorium revel herzegovina dash alik lateral herman accredit mg freeman mel fiji crow crimson \
 livestock humanitarian oz whip legitim anxious wesley carniv kosovo macedonia stephani janeiro \
 para unawar noon cam sociolog polar rica neill holocaust lust decent unveil nsw homer chapman \
 meyer mae reagan expertis darwin prosecut petroleum trilog corps highlight loung pension eleg \
 ivori beatl amelia cain dubai sunni babe click underwat pepper mumbl atlas ballad homeless rpm \
 freak louisvill patriot ration overnight din phantom monarch sheer guidelin cord linux caesar \
 deutsch bavaria coleman cyclon bacon petti hampton diagnosi rita pablo traffick plagu vault \
 webster vacuum sandwich bolivia clergi isabel reunit annoy bra differenti transmitt tattoo poker \
 cowboy augustus trash statut balconi void storey leap falcon battlefield pad ronni thread \
 lesbian venus beg sandston daylight gwen analog wwe dec toxic adequ surgic economist paramet \
 varsiti quantiti ella countess expressway ga uruguay scan outlet ryder lucien paramount syracus \
 dim fang gown sweep toyota val trademark patienc starter slim elliot nobil endors gardner \
 tendenc persuad organism emiss kazakhstan llc constantinopl systemat guatemala borrow erin carey \
 wong enlarg kindergarten castro leigh zombi juvenil consul hyde clarenc nasti useless jung \
 clayton stuf ix apostol transact exempt cove dairi bypass bug joyc bombay chassi southampton \
 chat redesign nascar pray salmon rigid regain malaysian grim toilet tray striker weaken trinidad \
 mitch itv transmit ming scarlet fitzgerald fu narrowli sp virtu chateau glove lid conservatori \
 sinclair reopen sympathi nigerian strode chronic discharg compat laurel stella wage dodg levi \
 buddha heavier summon gateway eleventh jewelri fiber pyramid cubic android lunar kai lisbon \
 sacramento theft madagascar subtrop ta piper willow mare cane itun newfoundland benni dong raj \
 roar plaqu tibetan enact bubbl tina tanzania funk swamp cloak ufc scenario par scratch anthem \
 guru nineteen cecil duet messeng unoffici defunct moonlight drainag surnam puzzl honda mammal \
 knox sidewalk cope benson peterson bedford eli wreck alberto lgbt compromis davidson eighti jun \
 fernandez enthusiasm sponsorship estonian verb lightweight mvp dude explicit metric magnific \
 mound brett mohammad irregular sander betray surg piti verbal abbrevi sicili sting sweetheart \
 bart spacecraft brutal monarchi aberdeen cameo dian clyde clarinet delici chilean karnataka \
 panti ar kiev bella catalog telecommun portabl lindsay vatican marker stint bolton judi wool \
 benedict plasma europa spark filmmak contributor opt apolog butter gideon sophist align averi \
 specul immort incept papal linguist vinc breweri unemploy boyd albeit prophet bi asteroid radius \
 temper telugu viscount menu glimps yacht hawaiian baden laptop readili monetari offshor scot \
 needl xbox lea encyclopedia flank fingertip delight roth midway teas daytim bever gambl bonni \
 clement hermann ecolog specialti byron inventor unesco midland trim thorough feedback chennai \
 heartbeat overtim plead mon leisur oclc feather angelo nut clever gill darren gibraltar dissolut \
 shin saddl elvi taller niec advocaci robbi suffolk yugoslav passport constabl congressman hast \
 vera consecr ecclesiast confin muller floyd nora pave cumberland ned saga spiral yi feminin jade \
 champagn helsinki ach lucia gandhi submiss vicar spear tasmania detent tighter terrestri parodi \
 philharmon encod consortium collis supervisor broader insight emeritus handbal flexibl generous \
 thief carr prose ucla romeo generic mk zach default lengthi spa spectat rogu teresa sen dalton \
 irv dell deaf exclud unsur patterson crawl latvia slower ecol maharashtra va textil pageant \
 alphabet binari irrig choke antoin supplement demolit urdu alt scari mw aesthet cub bryant \
 awesom prosecutor ambiti captiv lorenzo aisl beef foul disturb illus emi riversid wartim adolf \
 melt uncertainti simul meantim builder spray breach unhappi regina tram garion mister diaz clip \
 disco shiva notori disbelief shini worcest undertook belarus watersh fuller overlook raphael \
 synthet breakdown klein moan memoir lamb cellular exot rey hut hierarchi subdivis freshwat \
 giusepp aloud qatar marti sideway utter jude mccarthi softbal blend damien wholli erupt lebanes \
 negro maori sovereignti parkway trauma gran malay buzz salvat inventori antarctica mps moham \
 myanmar holt locker patriarch bangkok emerson predat kin afghan confess norwich rental rca \
 shorten aidan autonomi complianc dudley atp motto summari spectacular christina archdioces remak \
 psychic reef rs meg gus bergen toma doom alison outlin brittani breakthrough realist pike picnic \
 icon villain micro auburn logist vowel barrett exclaim eurovis ramon modif disgust torch aviv \
 rude dusti sonic donovan outskirt cu pathway cadet slovak impli leopold instinct attain weston \
 megan horac dorsal ingredi evolutionari deiti lethal posthum telescop coron motiv luc flick \
 volcano tanner weigh franki granddaught constantin gomez rudolf anthropolog slate werewolf \
 astronomi circa roug sack knelt drown naomi prolif herb agoni randal wendi wheeler daemon nigel \
 merri czechoslovakia sandra ng roma lambert sheikh winchest comeback cuisin nave ko tomato \
 barker iren lantern tract swore omaha brotherhood haiti exet dumb pearson elisabeth fritz \
 premium fraction vike insert confront distress brent turk cambodia gabe sauc evelyn extant \
 quarri luna drill panther scenic libya anita strengthen lace judith mint midst mock cf displac \
 schmidt analyst ag automot axe josef newark resembl flush mum trait commodor incomplet titular \
 eighteenth cao lima medalist miniatur zagreb barton umbrella autom georgetown dresden wyatt rna \
 carlton abund stereo boost madra spur ip malayalam osaka dose vista bud papa necklac fri \
 montenegro saxoni goos stuttgart curat groceri sympathet lotus randolph jupit macedonian hike \
 fischer garbag node prone singular papua inclin italia grandma garner jacksonvill ego aluminum \
 drawer trader synagogu wander fragil fiona var hardcor soak jubile exposit mercer poster \
 valencia hale kuwait tavern gamma johan airway amino gil vocat torr folklor canberra shooter fl \
 feb forestri pipelin jax motorway decay coffin stalin sitcom twilight veronica passiv straw \
 cultiv christi clari bulletin crept dispos processor crescent bmw emphas whale aurora dwell haul \
 toledo mega ideolog tessa cerambycida turtl cone kara rusti mozart shire spit necess inmat \
 nielsen uncommon omar peasant botan offspr sigma wheelchair liquor pratt forew balloon shawn \
 foolish nm hassan vanessa cnn eclips eliza mathematician sheridan meadow downstream clash gram \
 baha seymour archi edith fare flynn tile stab boulder camden facial mollusk unreleas yoga ramp \
 shiver qing warwick melani gile annex nov unnam airplan normandi stoke whistl shotgun reactor \
 fortifi mascot nc columnist tibet lineag oct codi hansen kashmir anatomi transpar inject \
 mattress helpless weber phenomena plug apprentic howe aaa swimmer barber sodium def nowaday aris \
 gloucest digniti norm eri evacu sylvia compress hartford pose backpack millimetr marcel dodger \
 albion aerospac showcas nolan farewel swollen marqui wimbledon rue commemor inevit calcutta \
 intel fisheri imageri bloom brake gustav memor po viral bean tunisia antenna spill consort aye \
 perimet hostag banker addict apex lil trout conscienc genom amid higgin exceed payn muscular \
 ibrahim fuselag claudia vfl interval preparatori statewid lacross viktor angola flint implic \
 stall scrambl nucleus tehran jenna parson lifelong precipit knuckl clutch marx kolkata mat \
 bermuda skeleton vintag orchestr mistaken dip candl fond basilica owl fring stir feud tertiari \
 slick goat wherebi skip ricardo stripe parachut adjoin submerg synthes nineti phi beaver partit \
 alexi carlisl bizarr fratern ici cbc aquat sneak sonni crude spatial alfonso undergo colombian \
 dolphin perkin reprint unanim bounc underworld midwest semest bucket paperback miniseri coventri \
 demis sensor yan hyderabad grandchildren ferrari augusta stevenson counterpart gore nurseri \
 rican ave repertoir assert nordic fiba cunningham harley middlesex tumor tempo zack lok urgent \
 contractor turin bliss simmon astronom cr lara bred clad angus pbs hernandez psychiatr confluenc \
 lava alp physicist woodi juliet sparhawk complement suppress jewel inabl paula flour judaism \
 safer vagu curb gabl expir miser cassidi dominion robberi facto amo warden tallest marvin ing \
 usd gasolin darken sophomor gossip dial pillar profound arabian ashton silicon fleme firearm \
 waterloo titan fireplac cheshir catcher cheroke platoon tragic vivian whiskey medit poetic porto \
 kendra mona chandler salisburi intak javier bias cockpit burnett ensu someday hawkin slavic \
 jesuit cameroon tai wax outright hancock librarian bald calcium myer tablet barack shipyard \
 pharmaceut greenwich medley wolfgang pt nikolai hayden kannada reilli waitress abdomen devast \
 pseudonym pharmaci fulfil paraguay archipelago syndic lumber orgasm clifford lorrain advent \
 mafia rodney brock cassett chamberlain despair mongolia development upstream trombon basqu rhys \
 leapt chord vicious nord arlington corpus sunris blackburn centimetr shudder gm isabell bust \
 baghdad batsman mara og nathaniel brennan caucus yemen ku lazi catalan encompass sawyer sergio \
 dover toler penguin cum jockey insuffici plural puppet flander liabil gymnast antwerp taipei \
 hobart jeep wes chaplain bundl glorious hazel flung sol excav dump sh bangalor triangular turbin \
 jasmin ditch rite compli sorrow basel emir marian rivera caution downward dart genocid spokesman \
 conveni unlock augustin elijah andhra wan lydia weaver nat pam conceal inferior abdullah \
 vengeanc moistur peculiar groov zip bologna jen ninja oversaw batch livingston emerald peel \
 nitrogen rama werner lime casa underway hemispher lester griffith angrili reorgan courtney \
 estadio dunn blu kn mu prosper audrey division bronco tangl eros paolo surf directori snatch \
 humid admiralti gt reddish trench leah transcript pga cyclist inflat rag unnecessari stubborn \
 harriet baba disqualifi duel wink hiatus pend jealousi lena gdp stein kidney underwear gp \
 uranium disguis bundesliga elis dunde erot partisan pi bucharest ser hare valeri nutrit immens \
 pavement sutherland crouch suzuki endur crosbi priori rori gujarat walton cube pasha privileg \
 lennon thorn waterfal nippl dwight ballroom drip rejoin pagan slump bert aston sweater starr \
 yuri williamson commut mortar selfish cds unfinish mortgag cano solitari buchanan magistr fk \
 malik antiqu pius rahman reich tub zhou smash galway xii hondura dexter lionel lemon tiffani dom \
 dioxid devi sic tremend verdict hanov decommiss pac racism beacon limp terra occurr ant becki \
 capt armament richi pal halloween mayo cara serena fcc oblig lafayett jakarta exploit infam \
 kitti moodi reginald dread olivi bluff equilibrium ordnanc onset cosmic sammi privi abbott \
 bariton emmanuel policeman vaughan climax polytechn burmes authent nikki grandpar homestead gaza \
 postpon metacrit una unstabl dissert obscur uncov bronx prehistor coke turret mutat nonprofit \
 monaco dispatch podium uci fortif birthplac kendal preacher rack goodman persist countless jaim \
 lexington persecut wrath laundri gard jeann sergei inscrib verlag scrap gale chick potato slogan \
 kathleen reminisc choral rand dane courtesi slaughter hagu krakow lawson elia ginger canopi turf \
 allegi alia td rowan audit bowi harp dillon horrifi renault infrar acceler practition badminton \
 detain miseri reproduct thornton esther hbo bullshit erni perenni illumin rupert rfc nassau \
 stagger nonsens prestig sharma solidar gps igor pedestrian baxter tenant unlimit diabet sasha \
 pas clive extract constraint sonata sixteenth chu mayer spat ceram latvian sore dayton slice \
 playground shone stool apparatus inadequ treason somalia laurent mir leonardo oracl grape \
 chevrolet thirteenth enthusiast basil drought mai pilgrimag pencil marilyn newest clung bon \
 sanction mug hydraul lilli sour compulsori packet cann heroic theresa conway saturn rae royc \
 pact jasper aluminium denot rhythmic hereditari lad reissu beatric handbook judiciari avant \
 masculin blur homag hymn trey omega sock accumul attic theo angi primera talbot ti deacon \
 eduardo proposit dizzi gunner hogan ja jensen clearanc darius abe harlem plea dei notat fascist \
 nevill viabl workforc racer shri kerr laden gal flavor motel textur soda herd hum peggi gould \
 testifi geoff ren devis denial grunt cesar tutor ec gerri byrn ct pardon aveng flare mankind \
 seller uttar loch nadia fertil ancestr propheci taxat emin vivid pol indirect multimedia \
 notebook upsid adrenalin referenc geometr blunt liaison cooler headach gorg impuls asham kathi \
 precursor fowler symmetri thee butcher bowler subscript kyoto donor friction harden prostitut \
 fauna snarl communal hai xiii boon restless lahor mba brendan printer deed cardiac okinawa proto \
 commando compel replica thanksgiv sheila stafford tidal hercul ou lens deficit samoa maze smirk \
 razor fixtur aiden julio pitt ramsey bavarian drape anterior ethiopian discard hoffman endow \
 cartridg mormon patern probe lump deadlin jenk bulldog justifi nam secretariat kirbi sedan lola \
 cheer unrel subordin suzann horsepow cautious discours luigi noun preval mao schneider everett \
 kira westward misti unus toast unwil thi suffrag nile awe assam undef benefici torso basal \
 bahrain statutori delux ramirez derbyshir zeus banana lotteri berg bamboo resurrect posterior \
 thou offenc meyrick callum langdon lowland snort truman aura goa philanthropist saunder eponym \
 latitud met radial flashlight koch ada elain supper cola compart crook arbitrari fourteenth \
 havana steeler ambush packer nude fungi trouser josi shelbi freder constel insult baton linger \
 lend becker grandpa shaki einstein obstacl sk advers ell mccartney thor nostril treatis prolong \
 venezuelan je marguerit beirut takeov sharehold denis airplay nors imaginari pill hubert blaze \
 vine mansfield retrospect barrow bail forens weav desktop citadel dorset ieee subdivid \
 expeditionari pickup synod barney karachi litig uc turbo ander typhoon compass graze monopoli \
 muddi namibia francesca stunt tuition mgm cellar seventeenth flemish mast peruvian macmillan \
 ipswich outward frigat postgradu concurr fieri conting nicaragua lizard mal gig coastlin \
 beethoven humphrey norri dori solicitor huang obey niagara aug bourbon curri nightclub hilton \
 centenni dispers worm neglect brigg sm font kuala uneasi plc await pronunci eh optim zhu brenda \
 venetian marxist turnout refin brace sunderland nickel lowel cyril communism fundrais colonist \
 mutant freddi usc gratitud mural chemist wi tess pietro ri microphon rai sant burlington kurdish \
 deborah hazard irrit veil clariti xv berkshir unfair orchid winc obe infin redevelop registri \
 olga domingo noir tudor ole crisp paulin stirl wigan paralymp surpass poni cassandra waiter \
 carolyn jonah vacanc suv orchard yep famin belarusian sprang skinni rotterdam zambia zhao boiler \
 lucius outreach spoon regenc stade realism veterinari rodger alain chestnut castil censorship \
 rumbl gibb communion regga inactiv homosexu ale plaster lineback ambros kaiser fascin limerick \
 forg leinster borneo propel patronag neuron comet entireti unchang wari neat oversight philli \
 replay constanc incarn humbl minus smithsonian guerrilla jar surplus joanna louisa diner nwa \
 imprint tong unpreced bunker naiv ark nichol leak pedal shrub neural medina frantic codex sid \
 abolit intensifi enriqu genoa oxid cha venom muffl vain sire lao hastili sentiment mesa luckili \
 dinosaur bourn tow offend cynthia bartend zinc loi arrog rafe rosi handicap blockad inlet lagoon \
 shelley petal mandarin obsolet arguabl cindi seldom busch raleigh shortag stanton conced tempor \
 cbe woo certainti stalk lizzi thiev weaker gase wc robust sticki hu tuberculosi christchurch \
 wallet rees inappropri fiddl giggl burger hairi torqu apach obsess chiefli cheng meaning numb \
 gloucestershir diminish clown archibald focal freelanc stray lever leningrad anytim reel alicia \
 inhal xiv suitcas berni northampton racecours dimitri pork stephan warship peripher drunken \
 wrinkl quentin chung spokesperson johannesburg calib demograph abigail bloc bentley slightest xu \
 merlin hindw flicker kappa brew gypsi mali lash hulk unpleas harass bio pulp troup boil mantl \
 coconut seneg gum momentarili cocain panick teatro weari wakefield bollywood stud tex mosaic \
 paddi winger kang sentinel mccoy coven verg firework thrill swansea reconcili stiffen cue dorian \
 damascus amor ida foremost porsch unseen dir stoni lexi angular integ podcast inher persona \
 josephin customari gala cyrus backyard ariel physiolog greenland html avon atletico finch \
 methodolog ked mas catholic townsend quinci ashor aragon forearm grind amnesti keller lankan \
 guam bosnian workplac protector bodyguard electro brighter bihar amphibi sal verd vocabulari \
 desmond strap emblem marijuana northumberland bowen beaumont danub th ge flyer critiqu cass acc \
 colombo mckay motif neon ds clint mourn wilkinson merril leopard exhal emil sonia ezra discret \
 stove farrel fifteenth prescrib superhero helm wren expo hq unfamiliar antoni cheaper ign \
 clifton irvin davenport mozambiqu crusad ware mls mater ambit bunni eliot kernel asphalt \
 headmast torah aden lush waiv joao substrat alvarez epidem tempt bremen waterfront forrest manni \
 malon kramer cooki simpler absorpt engrav haze crossov fatigu cutter wurttemberg hover \
 proprietari gb samurai syllabl ascent lacey tick lar tractor merchandis rep huntington nu raini \
 liar flatten io undercov bordeaux exodus inact debbi nyc pledg savoy nagar offset organist hess \
 diagram propuls pu revert proclam ein sf birch strauss brandenburg concess rd textbook \
 cinematographi wharf setup creed farmland inequ fallon ceylon lauri allah icc respiratori \
 chandra sein diagnost dev goddamn analys dhaka cho chancel jaguar sinist spinal traction declan \
 vow swirl universidad soloist coincid nissan caucasus combust infecti pigeon serpent salad \
 surreal harmonica fishermen braveri klaus wembley taiwanes ransom incorrect hussein eyelid jp \
 eisenhow granada lana concord bethani conni sega wii coma soften nguyen analyz warlord hubbard \
 behav slovenian hail tranc caldwel skye unrest coward likelihood bern sci taliban honolulu \
 browser cobra conan violinist \
"""
