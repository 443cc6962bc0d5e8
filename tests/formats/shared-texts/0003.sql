BEGIN TRANSACTION;
CREATE TABLE annotators (
	study INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	folded_name TEXT NOT NULL, 
	recruited BOOLEAN NOT NULL, 
	exclusion_reason TEXT, 
	consented_at DOUBLE, 
	practice_attempt INTEGER DEFAULT '1' NOT NULL, 
	practice_passed BOOLEAN, 
	CONSTRAINT pk_annotators PRIMARY KEY (study, number), 
	CONSTRAINT uq_annotators_study_folded_name UNIQUE (study, folded_name), 
	CONSTRAINT fk_annotators_study FOREIGN KEY(study) REFERENCES studies (id)
);
INSERT INTO "annotators" VALUES(1,1,'declined-id','declined-id',1,NULL,NULL,1,NULL);
INSERT INTO "annotators" VALUES(1,2,'paid-id','paid-id',1,NULL,1800000000.0,1,NULL);
INSERT INTO "annotators" VALUES(1,3,'bo','bo',0,NULL,NULL,1,NULL);
INSERT INTO "annotators" VALUES(2,1,'declined-id','declined-id',1,NULL,NULL,1,NULL);
INSERT INTO "annotators" VALUES(2,2,'paid-id','paid-id',1,NULL,1800000000.0,1,NULL);
INSERT INTO "annotators" VALUES(2,3,'bo','bo',0,NULL,NULL,1,NULL);
CREATE TABLE browsers (
	token_hash TEXT NOT NULL, 
	study INTEGER NOT NULL, 
	annotator INTEGER NOT NULL, 
	link INTEGER, 
	personal BOOLEAN NOT NULL, 
	entered_at DOUBLE NOT NULL, 
	CONSTRAINT pk_browsers PRIMARY KEY (token_hash, study, annotator), 
	CONSTRAINT fk_browsers_study FOREIGN KEY(study) REFERENCES studies (id) ON DELETE CASCADE, 
	CONSTRAINT fk_browsers_link FOREIGN KEY(link) REFERENCES links (id) ON DELETE SET NULL
);
INSERT INTO "browsers" VALUES('1c34aeee3fbae66bccae15da2b458285378261b2d9963c79afbd94d83029d90e',1,1,1,0,1800000000.0);
INSERT INTO "browsers" VALUES('bc0e461b71a614d49afd32d803ee0bc8850aea900f6ade8f9d59e6f657ebc717',1,2,1,0,1800000000.0);
INSERT INTO "browsers" VALUES('1c34aeee3fbae66bccae15da2b458285378261b2d9963c79afbd94d83029d90e',2,1,NULL,0,1800000000.0);
INSERT INTO "browsers" VALUES('bc0e461b71a614d49afd32d803ee0bc8850aea900f6ade8f9d59e6f657ebc717',2,2,NULL,0,1800000000.0);
CREATE TABLE commonwhy_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT commonwhy_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "commonwhy_version" VALUES('0003');
CREATE TABLE completions (
	study INTEGER NOT NULL, 
	annotator INTEGER NOT NULL, 
	CONSTRAINT pk_completions PRIMARY KEY (study, annotator), 
	CONSTRAINT fk_completions_study FOREIGN KEY(study) REFERENCES studies (id) ON DELETE CASCADE
);
INSERT INTO "completions" VALUES(1,2);
CREATE TABLE history (
	study INTEGER NOT NULL, 
	annotator INTEGER NOT NULL, 
	item INTEGER NOT NULL, 
	revision INTEGER NOT NULL, 
	answers JSON NOT NULL, 
	skip_reason TEXT NOT NULL, 
	comment TEXT NOT NULL, 
	seconds DOUBLE, 
	saved_at DOUBLE NOT NULL, 
	source TEXT NOT NULL, 
	CONSTRAINT pk_history PRIMARY KEY (study, annotator, item, revision), 
	CONSTRAINT fk_history_study_annotator FOREIGN KEY(study, annotator) REFERENCES annotators (study, number), 
	CONSTRAINT fk_history_study_item FOREIGN KEY(study, item) REFERENCES items (study, number), 
	CONSTRAINT fk_history_study FOREIGN KEY(study) REFERENCES studies (id)
);
INSERT INTO "history" VALUES(1,2,1,1,'[["Clear", "", 1], ["Fix", "", "Ice melts."]]','','',2.0,1800000002.0,'form');
INSERT INTO "history" VALUES(1,2,3,1,'[["Clear", "", 1], ["Fix", "", "Ice melts."]]','','',2.0,1800000004.0,'form');
INSERT INTO "history" VALUES(1,2,4,1,'[["Better", "", 2]]','','',2.0,1800000006.0,'form');
INSERT INTO "history" VALUES(1,2,2,1,'[["Used", "ice", 1]]','','',2.0,1800000008.0,'form');
INSERT INTO "history" VALUES(1,2,5,1,'[["Clear", "", 1], ["Fix", "", "Ice melts."]]','','',2.0,1800000010.0,'form');
INSERT INTO "history" VALUES(1,3,1,1,'[["Clear", "", 4]]','','',3.0,1800000010.0,'import');
INSERT INTO "history" VALUES(1,3,2,1,'[["Used", "ice", 1]]','','',NULL,1800000010.0,'import');
INSERT INTO "history" VALUES(1,3,3,1,'[["Fix", "", "Shorter."]]','','',NULL,1800000010.0,'import');
INSERT INTO "history" VALUES(1,3,4,1,'[["Better", "", 2]]','','',NULL,1800000010.0,'import');
INSERT INTO "history" VALUES(2,2,1,1,'[["Clear", "", 1], ["Fix", "", "Ice melts."]]','','',2.0,1800000002.0,'form');
INSERT INTO "history" VALUES(2,3,1,1,'[["Clear", "", 4]]','','',3.0,1800000010.0,'import');
INSERT INTO "history" VALUES(2,2,2,1,'[["Used", "ice", 1]]','','',2.0,1800000008.0,'form');
INSERT INTO "history" VALUES(2,3,2,1,'[["Used", "ice", 1]]','','',NULL,1800000010.0,'import');
INSERT INTO "history" VALUES(2,2,3,1,'[["Clear", "", 1], ["Fix", "", "Ice melts."]]','','',2.0,1800000004.0,'form');
INSERT INTO "history" VALUES(2,3,3,1,'[["Fix", "", "Shorter."]]','','',NULL,1800000010.0,'import');
INSERT INTO "history" VALUES(2,2,4,1,'[["Better", "", 2]]','','',2.0,1800000006.0,'form');
INSERT INTO "history" VALUES(2,3,4,1,'[["Better", "", 2]]','','',NULL,1800000010.0,'import');
INSERT INTO "history" VALUES(2,2,5,1,'[["Clear", "", 1], ["Fix", "", "Ice melts."]]','','',2.0,1800000010.0,'form');
CREATE TABLE import_batches (
	study INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	saves BLOB NOT NULL, 
	CONSTRAINT pk_import_batches PRIMARY KEY (study, number), 
	CONSTRAINT fk_import_batches_study FOREIGN KEY(study) REFERENCES studies (id) ON DELETE CASCADE
);
INSERT INTO "import_batches" VALUES(2,0,X'78018D91C10AC3200C86DF25E7508C9DB0F3067B811D83876E383690159C85F5EDA76ED2B096523D04F48FDFA732C3A507BC75FEE590CA6486A3775D000440632DC63038646E51AEFF5A9E83F73957AA2A2575D05EE541A41A655122DA398272E2F478171E9CEF7D882E3430818D04D30A18596F8DCE1DAF637D865D7254E9C2707031A9142F3DE910CA0DB5E463BE0F81BC21AB6B36B94BE0D2B96DCDA6BF10D93587BF8BDA0F98C590EE');
CREATE TABLE items (
	study INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	statement INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	explanation TEXT NOT NULL, 
	concepts JSON NOT NULL, 
	expected JSON, 
	shuffle DOUBLE NOT NULL, 
	vacancies INTEGER NOT NULL, 
	other_explanation TEXT, 
	is_asked BOOLEAN DEFAULT 1 NOT NULL, 
	CONSTRAINT pk_items PRIMARY KEY (study, number), 
	CONSTRAINT fk_items_study_statement FOREIGN KEY(study, statement) REFERENCES statements (study, number), 
	CONSTRAINT ck_items_kind CHECK (kind IN ('explanation', 'concepts', 'pair')), 
	CONSTRAINT fk_items_study FOREIGN KEY(study) REFERENCES studies (id)
);
INSERT INTO "items" VALUES(1,1,1,'explanation','a 000','[]',NULL,8.44421851525048117181e-01,1,NULL,1);
INSERT INTO "items" VALUES(1,2,1,'concepts','a 000','["ice"]',NULL,8.44421851525048117181e-01,1,NULL,1);
INSERT INTO "items" VALUES(1,3,1,'explanation','b 000','[]',NULL,8.44421851525048117181e-01,2,NULL,1);
INSERT INTO "items" VALUES(1,4,1,'pair','b 000','[]',NULL,8.44421851525048117181e-01,1,'a 000',1);
INSERT INTO "items" VALUES(1,5,2,'explanation','Fish swim.','[]','[["Clear", "", 5]]',7.57954402940302474078e-01,0,NULL,1);
INSERT INTO "items" VALUES(2,1,1,'explanation','a 000','[]',NULL,8.44421851525048117181e-01,1,NULL,1);
INSERT INTO "items" VALUES(2,2,1,'concepts','a 000','["ice"]',NULL,8.44421851525048117181e-01,1,NULL,1);
INSERT INTO "items" VALUES(2,3,1,'explanation','b 000','[]',NULL,8.44421851525048117181e-01,2,NULL,1);
INSERT INTO "items" VALUES(2,4,1,'pair','b 000','[]',NULL,8.44421851525048117181e-01,1,'a 000',1);
INSERT INTO "items" VALUES(2,5,2,'explanation','Fish swim.','[]','[["Clear", "", 5]]',7.57954402940302474078e-01,0,NULL,1);
CREATE TABLE judgments (
	study INTEGER NOT NULL, 
	output INTEGER NOT NULL, 
	annotator INTEGER NOT NULL, 
	criterion TEXT NOT NULL, 
	concept TEXT NOT NULL, 
	value INTEGER, 
	changed_after_reveal BOOLEAN NOT NULL, 
	seconds DOUBLE, 
	comment TEXT NOT NULL, 
	answered_at DOUBLE NOT NULL, 
	round INTEGER NOT NULL, 
	source TEXT NOT NULL, 
	hints BOOLEAN, 
	other_output INTEGER DEFAULT '0' NOT NULL, 
	shown_first BOOLEAN, 
	text TEXT, 
	CONSTRAINT pk_judgments PRIMARY KEY (study, output, annotator, criterion, concept, other_output), 
	CONSTRAINT fk_judgments_study_output FOREIGN KEY(study, output) REFERENCES outputs (study, number), 
	CONSTRAINT fk_judgments_study_annotator FOREIGN KEY(study, annotator) REFERENCES annotators (study, number), 
	CONSTRAINT ck_judgments_source CHECK (source IN ('form', 'import')), 
	CONSTRAINT fk_judgments_study FOREIGN KEY(study) REFERENCES studies (id)
);
INSERT INTO "judgments" VALUES(1,1,2,'Clear','',1,0,2.0,'',1800000002.0,1,'form',0,0,NULL,NULL);
INSERT INTO "judgments" VALUES(1,1,2,'Fix','',NULL,0,2.0,'',1800000002.0,1,'form',0,0,NULL,'Ice melts.');
INSERT INTO "judgments" VALUES(1,3,2,'Clear','',1,0,2.0,'',1800000002.0,1,'form',0,0,NULL,NULL);
INSERT INTO "judgments" VALUES(1,3,2,'Fix','',NULL,0,2.0,'',1800000002.0,1,'form',0,0,NULL,'Ice melts.');
INSERT INTO "judgments" VALUES(1,2,2,'Clear','',1,0,2.0,'',1800000004.0,1,'form',0,0,NULL,NULL);
INSERT INTO "judgments" VALUES(1,2,2,'Fix','',NULL,0,2.0,'',1800000004.0,1,'form',0,0,NULL,'Ice melts.');
INSERT INTO "judgments" VALUES(1,1,2,'Better','',0,0,2.0,'',1800000006.0,1,'form',0,2,0,NULL);
INSERT INTO "judgments" VALUES(1,2,2,'Better','',2,0,2.0,'',1800000006.0,1,'form',0,3,1,NULL);
INSERT INTO "judgments" VALUES(1,1,2,'Used','ice',1,0,2.0,'',1800000008.0,1,'form',0,0,NULL,NULL);
INSERT INTO "judgments" VALUES(1,3,2,'Used','ice',1,0,2.0,'',1800000008.0,1,'form',0,0,NULL,NULL);
INSERT INTO "judgments" VALUES(1,4,2,'Clear','',1,0,2.0,'',1800000010.0,1,'form',0,0,NULL,NULL);
INSERT INTO "judgments" VALUES(1,4,2,'Fix','',NULL,0,2.0,'',1800000010.0,1,'form',0,0,NULL,'Ice melts.');
INSERT INTO "judgments" VALUES(1,1,3,'Clear','',2,0,NULL,'of a',1800000010.0,1,'import',NULL,0,NULL,NULL);
INSERT INTO "judgments" VALUES(1,3,3,'Clear','',4,0,3.0,'',1800000010.0,1,'import',NULL,0,NULL,NULL);
INSERT INTO "judgments" VALUES(1,3,3,'Used','ice',1,0,NULL,'',1800000010.0,1,'import',NULL,0,NULL,NULL);
INSERT INTO "judgments" VALUES(1,1,3,'Used','ice',1,0,NULL,'',1800000010.0,1,'import',NULL,0,NULL,NULL);
INSERT INTO "judgments" VALUES(1,2,3,'Fix','',NULL,0,NULL,'',1800000010.0,1,'import',NULL,0,NULL,'Shorter.');
INSERT INTO "judgments" VALUES(1,1,3,'Better','',2,0,NULL,'',1800000010.0,1,'import',NULL,2,1,NULL);
INSERT INTO "judgments" VALUES(1,2,3,'Better','',2,0,NULL,'',1800000010.0,1,'import',NULL,3,0,NULL);
INSERT INTO "judgments" VALUES(2,1,2,'Better','',0,0,2.0,'',1800000006.0,1,'form',0,2,0,NULL);
INSERT INTO "judgments" VALUES(2,1,2,'Clear','',1,0,2.0,'',1800000002.0,1,'form',0,0,NULL,NULL);
INSERT INTO "judgments" VALUES(2,1,2,'Fix','',NULL,0,2.0,'',1800000002.0,1,'form',0,0,NULL,'Ice melts.');
INSERT INTO "judgments" VALUES(2,1,2,'Used','ice',1,0,2.0,'',1800000008.0,1,'form',0,0,NULL,NULL);
INSERT INTO "judgments" VALUES(2,1,3,'Better','',2,0,NULL,'',1800000010.0,1,'import',NULL,2,1,NULL);
INSERT INTO "judgments" VALUES(2,1,3,'Clear','',2,0,NULL,'of a',1800000010.0,1,'import',NULL,0,NULL,NULL);
INSERT INTO "judgments" VALUES(2,1,3,'Used','ice',1,0,NULL,'',1800000010.0,1,'import',NULL,0,NULL,NULL);
INSERT INTO "judgments" VALUES(2,2,2,'Better','',2,0,2.0,'',1800000006.0,1,'form',0,3,1,NULL);
INSERT INTO "judgments" VALUES(2,2,2,'Clear','',1,0,2.0,'',1800000004.0,1,'form',0,0,NULL,NULL);
INSERT INTO "judgments" VALUES(2,2,2,'Fix','',NULL,0,2.0,'',1800000004.0,1,'form',0,0,NULL,'Ice melts.');
INSERT INTO "judgments" VALUES(2,2,3,'Better','',2,0,NULL,'',1800000010.0,1,'import',NULL,3,0,NULL);
INSERT INTO "judgments" VALUES(2,2,3,'Fix','',NULL,0,NULL,'',1800000010.0,1,'import',NULL,0,NULL,'Shorter.');
INSERT INTO "judgments" VALUES(2,3,2,'Clear','',1,0,2.0,'',1800000002.0,1,'form',0,0,NULL,NULL);
INSERT INTO "judgments" VALUES(2,3,2,'Fix','',NULL,0,2.0,'',1800000002.0,1,'form',0,0,NULL,'Ice melts.');
INSERT INTO "judgments" VALUES(2,3,2,'Used','ice',1,0,2.0,'',1800000008.0,1,'form',0,0,NULL,NULL);
INSERT INTO "judgments" VALUES(2,3,3,'Clear','',4,0,3.0,'',1800000010.0,1,'import',NULL,0,NULL,NULL);
INSERT INTO "judgments" VALUES(2,3,3,'Used','ice',1,0,NULL,'',1800000010.0,1,'import',NULL,0,NULL,NULL);
INSERT INTO "judgments" VALUES(2,4,2,'Clear','',1,0,2.0,'',1800000010.0,1,'form',0,0,NULL,NULL);
INSERT INTO "judgments" VALUES(2,4,2,'Fix','',NULL,0,2.0,'',1800000010.0,1,'form',0,0,NULL,'Ice melts.');
INSERT INTO "judgments" VALUES(2,1,2,'Better','',0,0,2.0,'',1800000006.0,1,'form',0,5,0,NULL);
INSERT INTO "judgments" VALUES(2,3,2,'Better','',0,0,2.0,'',1800000006.0,1,'form',0,5,0,NULL);
INSERT INTO "judgments" VALUES(2,1,3,'Better','',2,0,NULL,'',1800000010.0,1,'import',NULL,5,1,NULL);
INSERT INTO "judgments" VALUES(2,3,3,'Better','',2,0,NULL,'',1800000010.0,1,'import',NULL,5,1,NULL);
INSERT INTO "judgments" VALUES(2,5,2,'Clear','',1,0,2.0,'',1800000004.0,1,'form',0,0,NULL,NULL);
INSERT INTO "judgments" VALUES(2,5,2,'Fix','',NULL,0,2.0,'',1800000004.0,1,'form',0,0,NULL,'Ice melts.');
INSERT INTO "judgments" VALUES(2,5,3,'Fix','',NULL,0,NULL,'',1800000010.0,1,'import',NULL,0,NULL,'Shorter.');
CREATE TABLE links (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	token_hash TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	label TEXT NOT NULL, 
	study INTEGER, 
	annotator INTEGER, 
	created_at DOUBLE NOT NULL, 
	revoked BOOLEAN NOT NULL, 
	CONSTRAINT ck_links_kind CHECK (kind IN ('personal', 'study', 'guest')), 
	CONSTRAINT uq_links_token_hash UNIQUE (token_hash), 
	CONSTRAINT fk_links_study FOREIGN KEY(study) REFERENCES studies (id) ON DELETE CASCADE
);
INSERT INTO "links" VALUES(1,'173fb60b4f5992e21564dca8f1d260b7976731bcbef6c162e65d53c767f4d502','study','crowd',1,NULL,1800000000.0,0);
CREATE TABLE login_attempts (
	address TEXT NOT NULL, 
	attempted_at DOUBLE NOT NULL
);
CREATE TABLE model_raters (
	study INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	source TEXT NOT NULL, 
	model TEXT NOT NULL, 
	revision TEXT NOT NULL, 
	prompt TEXT NOT NULL, 
	decoding JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_model_raters PRIMARY KEY (study, number), 
	CONSTRAINT uq_model_raters_study_name UNIQUE (study, name), 
	CONSTRAINT ck_model_raters_source CHECK (source IN ('judge', 'import')), 
	CONSTRAINT fk_model_raters_study FOREIGN KEY(study) REFERENCES studies (id)
);
CREATE TABLE model_ratings (
	study INTEGER NOT NULL, 
	item INTEGER NOT NULL, 
	rater INTEGER NOT NULL, 
	criterion TEXT NOT NULL, 
	concept TEXT NOT NULL, 
	value INTEGER, 
	reply TEXT NOT NULL, 
	swapped BOOLEAN, 
	CONSTRAINT pk_model_ratings PRIMARY KEY (study, item, rater, criterion, concept), 
	CONSTRAINT fk_model_ratings_study_item FOREIGN KEY(study, item) REFERENCES items (study, number), 
	CONSTRAINT fk_model_ratings_study_rater FOREIGN KEY(study, rater) REFERENCES model_raters (study, number), 
	CONSTRAINT fk_model_ratings_study FOREIGN KEY(study) REFERENCES studies (id)
);
CREATE TABLE moves (
	token_hash TEXT NOT NULL, 
	link INTEGER NOT NULL, 
	annotator INTEGER NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_moves PRIMARY KEY (token_hash), 
	CONSTRAINT fk_moves_link FOREIGN KEY(link) REFERENCES links (id) ON DELETE CASCADE
);
CREATE TABLE outputs (
	study INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	statement INTEGER NOT NULL, 
	system INTEGER, 
	explanation_item INTEGER NOT NULL, 
	concepts_item INTEGER, 
	original TEXT, 
	provenance JSON, 
	CONSTRAINT pk_outputs PRIMARY KEY (study, number), 
	CONSTRAINT fk_outputs_study_statement FOREIGN KEY(study, statement) REFERENCES statements (study, number), 
	CONSTRAINT fk_outputs_study_system FOREIGN KEY(study, system) REFERENCES systems (study, number), 
	CONSTRAINT fk_outputs_study_explanation_item FOREIGN KEY(study, explanation_item) REFERENCES items (study, number), 
	CONSTRAINT fk_outputs_study_concepts_item FOREIGN KEY(study, concepts_item) REFERENCES items (study, number), 
	CONSTRAINT uq_outputs_study_statement_system UNIQUE (study, statement, system), 
	CONSTRAINT fk_outputs_study FOREIGN KEY(study) REFERENCES studies (id)
);
INSERT INTO "outputs" VALUES(1,1,1,1,1,2,NULL,NULL);
INSERT INTO "outputs" VALUES(1,2,1,2,3,NULL,NULL,NULL);
INSERT INTO "outputs" VALUES(1,3,1,3,1,2,NULL,NULL);
INSERT INTO "outputs" VALUES(1,4,2,NULL,5,NULL,NULL,NULL);
INSERT INTO "outputs" VALUES(2,2,1,2,3,NULL,NULL,NULL);
INSERT INTO "outputs" VALUES(2,4,2,NULL,5,NULL,NULL,NULL);
INSERT INTO "outputs" VALUES(2,1,1,1,1,2,NULL,NULL);
INSERT INTO "outputs" VALUES(2,3,1,3,1,2,NULL,NULL);
INSERT INTO "outputs" VALUES(2,5,1,4,3,NULL,NULL,NULL);
CREATE TABLE pairs (
	study INTEGER NOT NULL, 
	output INTEGER NOT NULL, 
	other_output INTEGER NOT NULL, 
	item INTEGER, 
	flipped BOOLEAN NOT NULL, 
	CONSTRAINT pk_pairs PRIMARY KEY (study, output, other_output), 
	CONSTRAINT fk_pairs_study_output FOREIGN KEY(study, output) REFERENCES outputs (study, number), 
	CONSTRAINT fk_pairs_study_other_output FOREIGN KEY(study, other_output) REFERENCES outputs (study, number), 
	CONSTRAINT fk_pairs_study_item FOREIGN KEY(study, item) REFERENCES items (study, number), 
	CONSTRAINT fk_pairs_study FOREIGN KEY(study) REFERENCES studies (id)
);
INSERT INTO "pairs" VALUES(1,1,2,4,1);
INSERT INTO "pairs" VALUES(1,1,3,NULL,0);
INSERT INTO "pairs" VALUES(1,2,3,4,0);
INSERT INTO "pairs" VALUES(2,1,3,NULL,0);
INSERT INTO "pairs" VALUES(2,1,2,4,1);
INSERT INTO "pairs" VALUES(2,2,3,4,0);
INSERT INTO "pairs" VALUES(2,1,5,4,1);
INSERT INTO "pairs" VALUES(2,2,5,NULL,0);
INSERT INTO "pairs" VALUES(2,3,5,4,1);
CREATE TABLE passwords (
	role TEXT NOT NULL, 
	hash TEXT NOT NULL, 
	CONSTRAINT pk_passwords PRIMARY KEY (role)
);
CREATE TABLE practice_answers (
	study INTEGER NOT NULL, 
	annotator INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	item INTEGER NOT NULL, 
	answers JSON NOT NULL, 
	is_right BOOLEAN NOT NULL, 
	answered_at DOUBLE NOT NULL, 
	CONSTRAINT pk_practice_answers PRIMARY KEY (study, annotator, attempt, item), 
	CONSTRAINT fk_practice_answers_study_annotator FOREIGN KEY(study, annotator) REFERENCES annotators (study, number), 
	CONSTRAINT fk_practice_answers_study_item FOREIGN KEY(study, item) REFERENCES practice_items (study, number), 
	CONSTRAINT fk_practice_answers_study FOREIGN KEY(study) REFERENCES studies (id)
);
CREATE TABLE practice_items (
	study INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	statement TEXT NOT NULL, 
	explanation TEXT NOT NULL, 
	other_explanation TEXT, 
	"references" JSON NOT NULL, 
	expected JSON NOT NULL, 
	feedback TEXT NOT NULL, 
	CONSTRAINT pk_practice_items PRIMARY KEY (study, number), 
	CONSTRAINT fk_practice_items_study FOREIGN KEY(study) REFERENCES studies (id)
);
CREATE TABLE rulings (
	study INTEGER NOT NULL, 
	item INTEGER NOT NULL, 
	criterion TEXT NOT NULL, 
	concept TEXT NOT NULL, 
	value INTEGER NOT NULL, 
	note TEXT NOT NULL, 
	ruled_at DOUBLE NOT NULL, 
	CONSTRAINT pk_rulings PRIMARY KEY (study, item, criterion, concept), 
	CONSTRAINT fk_rulings_study_item FOREIGN KEY(study, item) REFERENCES items (study, number), 
	CONSTRAINT fk_rulings_study FOREIGN KEY(study) REFERENCES studies (id)
);
CREATE TABLE sessions (
	token_hash TEXT NOT NULL, 
	link INTEGER, 
	annotator INTEGER, 
	expires_at DOUBLE NOT NULL, 
	participant TEXT, 
	CONSTRAINT pk_sessions PRIMARY KEY (token_hash), 
	CONSTRAINT fk_sessions_link FOREIGN KEY(link) REFERENCES links (id) ON DELETE CASCADE
);
INSERT INTO "sessions" VALUES('1c34aeee3fbae66bccae15da2b458285378261b2d9963c79afbd94d83029d90e',1,1,1802592000.0,NULL);
INSERT INTO "sessions" VALUES('bc0e461b71a614d49afd32d803ee0bc8850aea900f6ade8f9d59e6f657ebc717',1,2,1802592000.0,NULL);
CREATE TABLE statements (
	study INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	id TEXT, 
	text TEXT NOT NULL, 
	"references" JSON NOT NULL, 
	extra JSON, 
	CONSTRAINT pk_statements PRIMARY KEY (study, number), 
	CONSTRAINT uq_statements_study_id UNIQUE (study, id), 
	CONSTRAINT fk_statements_study FOREIGN KEY(study) REFERENCES studies (id)
);
INSERT INTO "statements" VALUES(1,1,'000','Statement 0 is odd.','["Ice is cold."]',NULL);
INSERT INTO "statements" VALUES(1,2,NULL,'Fish fly.','[]',NULL);
INSERT INTO "statements" VALUES(2,1,'000','Statement 0 is odd.','["Ice is cold."]',NULL);
INSERT INTO "statements" VALUES(2,2,NULL,'Fish fly.','[]',NULL);
CREATE TABLE studies (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	is_open BOOLEAN NOT NULL, 
	source TEXT NOT NULL, 
	seed INTEGER NOT NULL, 
	raters INTEGER NOT NULL, 
	hints BOOLEAN NOT NULL, 
	guidelines TEXT NOT NULL, 
	reservation_minutes DOUBLE NOT NULL, 
	statements_each INTEGER, 
	completion_code TEXT NOT NULL, 
	round INTEGER NOT NULL, 
	hidden_at DOUBLE, 
	rubric TEXT NOT NULL, 
	consent TEXT NOT NULL, 
	pass_mark DOUBLE, 
	CONSTRAINT ck_studies_settings CHECK (raters > 0 AND seed >= 0 AND reservation_minutes > 0), 
	CONSTRAINT uq_studies_name UNIQUE (name)
);
INSERT INTO "studies" VALUES(1,'first',1800000000.0,1,'made up',0,3,0,'Be fair.',30.0,NULL,'CWA8414B',1,NULL,'{"criterion":[{"name":"Clear","question":"How clear is it?","kind":"scale","scale":["1","2","3","4","5"],"start":1},{"name":"Used","question":"Is it used?","kind":"yes-no","each_concept":true},{"name":"Better","question":"Which is better?","kind":"pair"},{"name":"Fix","question":"How would you put it?","kind":"text","optional":true}]}','I agree.',NULL);
INSERT INTO "studies" VALUES(2,'second',1800000010.0,1,'',0,3,0,'Be fair.',30.0,NULL,'CWFDDDD6',2,NULL,'{"criterion":[{"name":"Clear","question":"How clear is it?","kind":"scale","scale":["1","2","3","4","5"],"start":1},{"name":"Used","question":"Is it used?","kind":"yes-no","each_concept":true},{"name":"Better","question":"Which is better?","kind":"pair"},{"name":"Fix","question":"How would you put it?","kind":"text","optional":true}]}','I agree.',NULL);
CREATE TABLE systems (
	study INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	version TEXT NOT NULL, 
	round INTEGER NOT NULL, 
	CONSTRAINT pk_systems PRIMARY KEY (study, number), 
	CONSTRAINT uq_systems_study_name UNIQUE (study, name), 
	CONSTRAINT fk_systems_study FOREIGN KEY(study) REFERENCES studies (id)
);
INSERT INTO "systems" VALUES(1,1,'a','v1',1);
INSERT INTO "systems" VALUES(1,2,'b','v1',1);
INSERT INTO "systems" VALUES(1,3,'twin','v1',1);
INSERT INTO "systems" VALUES(2,1,'a','v1',1);
INSERT INTO "systems" VALUES(2,2,'b','v1',1);
INSERT INTO "systems" VALUES(2,3,'twin','v1',1);
INSERT INTO "systems" VALUES(2,4,'late','v1',2);
CREATE TABLE tasks (
	study INTEGER NOT NULL, 
	annotator INTEGER NOT NULL, 
	item INTEGER NOT NULL, 
	statement INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	sequence INTEGER, 
	state TEXT NOT NULL, 
	revision INTEGER NOT NULL, 
	shown_at DOUBLE, 
	expires_at DOUBLE, 
	swapped BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_tasks PRIMARY KEY (study, annotator, item), 
	CONSTRAINT fk_tasks_study_annotator FOREIGN KEY(study, annotator) REFERENCES annotators (study, number), 
	CONSTRAINT fk_tasks_study_item FOREIGN KEY(study, item) REFERENCES items (study, number), 
	CONSTRAINT ck_tasks_state CHECK (state IN ('open', 'done', 'skipped', 'expired')), 
	CONSTRAINT uq_tasks_study_annotator_key UNIQUE (study, annotator, "key"), 
	CONSTRAINT fk_tasks_study FOREIGN KEY(study) REFERENCES studies (id)
);
INSERT INTO "tasks" VALUES(1,2,1,1,'eca7a27f12e088ec',1,'done',1,1800000000.0,NULL,0);
INSERT INTO "tasks" VALUES(1,2,3,1,'d68bf945aca1a0ee',2,'done',1,1800000002.0,NULL,0);
INSERT INTO "tasks" VALUES(1,2,4,1,'1153356c5be0890e',3,'done',1,1800000004.0,NULL,0);
INSERT INTO "tasks" VALUES(1,2,2,1,'c34ec1c1db958e92',4,'done',1,1800000006.0,NULL,0);
INSERT INTO "tasks" VALUES(1,2,5,2,'e04d578d4589590b',5,'done',1,1800000008.0,NULL,0);
INSERT INTO "tasks" VALUES(1,3,1,1,'978d56f79034c097',NULL,'done',1,NULL,NULL,0);
INSERT INTO "tasks" VALUES(1,3,2,1,'a30ab8c756f41c91',NULL,'done',1,NULL,NULL,0);
INSERT INTO "tasks" VALUES(1,3,3,1,'7cbbe078545c7a63',NULL,'expired',1,NULL,NULL,0);
INSERT INTO "tasks" VALUES(1,3,4,1,'f4abca071cd60641',NULL,'done',1,NULL,NULL,0);
INSERT INTO "tasks" VALUES(2,2,1,1,'eca7a27f12e088ec',NULL,'done',1,NULL,NULL,0);
INSERT INTO "tasks" VALUES(2,2,3,1,'d68bf945aca1a0ee',NULL,'done',1,NULL,NULL,0);
INSERT INTO "tasks" VALUES(2,2,4,1,'1153356c5be0890e',NULL,'done',1,NULL,NULL,0);
INSERT INTO "tasks" VALUES(2,2,2,1,'c34ec1c1db958e92',NULL,'done',1,NULL,NULL,0);
INSERT INTO "tasks" VALUES(2,2,5,2,'e04d578d4589590b',NULL,'done',1,NULL,NULL,0);
INSERT INTO "tasks" VALUES(2,3,1,1,'978d56f79034c097',NULL,'done',1,NULL,NULL,0);
INSERT INTO "tasks" VALUES(2,3,2,1,'a30ab8c756f41c91',NULL,'done',1,NULL,NULL,0);
INSERT INTO "tasks" VALUES(2,3,3,1,'7cbbe078545c7a63',NULL,'expired',1,NULL,NULL,0);
INSERT INTO "tasks" VALUES(2,3,4,1,'f4abca071cd60641',NULL,'done',1,NULL,NULL,0);
CREATE INDEX ix_items_statement ON items (study, statement);
CREATE INDEX ix_items_checks ON items (study, vacancies) WHERE expected IS NOT NULL;
CREATE INDEX ix_items_vacant ON items (study, shuffle, number, statement, kind, vacancies) WHERE vacancies > 0;
CREATE INDEX ix_outputs_explanation_item ON outputs (study, explanation_item);
CREATE INDEX ix_outputs_concepts_item ON outputs (study, concepts_item);
CREATE INDEX ix_tasks_statement ON tasks (study, annotator, statement);
CREATE INDEX ix_tasks_expiry ON tasks (study, expires_at);
CREATE INDEX ix_tasks_item ON tasks (study, item);
CREATE INDEX ix_tasks_state ON tasks (study, annotator, state, sequence);
CREATE INDEX ix_tasks_sequence ON tasks (study, annotator, sequence);
CREATE INDEX ix_history_item ON history (study, item);
CREATE INDEX ix_pairs_other_output ON pairs (study, other_output);
CREATE INDEX ix_pairs_item ON pairs (study, item);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('studies',2);
INSERT INTO "sqlite_sequence" VALUES('links',1);
COMMIT;
