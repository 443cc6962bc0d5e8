BEGIN TRANSACTION;
CREATE TABLE annotators (
	study INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	folded_name TEXT NOT NULL, 
	recruited BOOLEAN NOT NULL, 
	exclusion_reason TEXT, consented_at DOUBLE, practice_attempt INTEGER DEFAULT '1' NOT NULL, practice_passed BOOLEAN, pseudonym TEXT DEFAULT '' NOT NULL, finished_at DOUBLE, 
	CONSTRAINT pk_annotators PRIMARY KEY (study, number), 
	CONSTRAINT fk_annotators_study FOREIGN KEY(study) REFERENCES studies (id), 
	CONSTRAINT uq_annotators_study_folded_name UNIQUE (study, folded_name)
);
INSERT INTO "annotators" VALUES(1,1,'ana','ana',0,NULL,NULL,1,NULL,'rater-d21b163d77',NULL);
INSERT INTO "annotators" VALUES(2,1,'ana','ana',0,NULL,1800000000.0,1,1,'rater-d21b163d77',1800000000.0);
CREATE TABLE browsers (
	study INTEGER NOT NULL, 
	token_hash TEXT NOT NULL, 
	annotator INTEGER NOT NULL, 
	link INTEGER, 
	personal BOOLEAN NOT NULL, 
	entered_at DOUBLE NOT NULL, 
	CONSTRAINT pk_browsers PRIMARY KEY (token_hash, study, annotator), 
	CONSTRAINT fk_browsers_study FOREIGN KEY(study) REFERENCES studies (id) ON DELETE CASCADE, 
	CONSTRAINT fk_browsers_link FOREIGN KEY(link) REFERENCES links (id) ON DELETE SET NULL
);
CREATE TABLE commonwhy_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT commonwhy_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "commonwhy_version" VALUES('0004');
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
INSERT INTO "history" VALUES(1,1,6,1,'[["Reasonable", "", 0]]','','',0.0,1800000000.0,'form');
INSERT INTO "history" VALUES(1,1,3,1,'[["Reasonable", "", 1]]','','',0.0,1800000000.0,'form');
INSERT INTO "history" VALUES(1,1,4,1,'[["Correct", "ice", 1], ["Relevant", "ice", 0], ["Dependent", "ice", 1], ["Correct", "river", 1], ["Relevant", "river", 0], ["Dependent", "river", 1], ["Correct", "size", 1], ["Relevant", "size", 0], ["Dependent", "size", 1]]','','',0.0,1800000000.0,'form');
INSERT INTO "history" VALUES(2,1,2,1,'[["True", "", 1], ["Clear", "", 5], ["Fix", "", "Fine."]]','','',0.0,1800000000.0,'form');
INSERT INTO "history" VALUES(2,1,1,1,'[["True", "", 1], ["Clear", "", 5], ["Fix", "", "Fine."]]','','',0.0,1800000000.0,'form');
INSERT INTO "history" VALUES(2,1,3,1,'[["True", "", 1], ["Clear", "", 5], ["Fix", "", "Fine."]]','','',0.0,1800000000.0,'form');
INSERT INTO "history" VALUES(2,1,4,1,'[["Better", "", 2]]','','',0.0,1800000000.0,'form');
INSERT INTO "history" VALUES(2,1,5,1,'[["Better", "", 0]]','','',0.0,1800000000.0,'form');
CREATE TABLE import_batches (
	study INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	saves BLOB NOT NULL, 
	CONSTRAINT pk_import_batches PRIMARY KEY (study, number), 
	CONSTRAINT fk_import_batches_study FOREIGN KEY(study) REFERENCES studies (id) ON DELETE CASCADE
);
CREATE TABLE "items" (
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
	CONSTRAINT fk_items_study FOREIGN KEY(study) REFERENCES studies (id), 
	CONSTRAINT ck_items_kind CHECK (kind IN ('explanation', 'concepts', 'pair'))
);
INSERT INTO "items" VALUES(1,1,1,'explanation','ahpla 000','[]',NULL,8.44421851525048117181e-01,0,NULL,1);
INSERT INTO "items" VALUES(1,2,1,'concepts','ahpla 000','["ice", "river", "size"]',NULL,8.44421851525048117181e-01,0,NULL,1);
INSERT INTO "items" VALUES(1,3,2,'explanation','ahpla 001','[]',NULL,7.57954402940302474078e-01,0,NULL,1);
INSERT INTO "items" VALUES(1,4,2,'concepts','ahpla 001','["ice", "river", "size"]',NULL,7.57954402940302474078e-01,0,NULL,1);
INSERT INTO "items" VALUES(1,5,1,'explanation','ateb 000','[]',NULL,8.44421851525048117181e-01,0,NULL,1);
INSERT INTO "items" VALUES(1,6,2,'explanation','ateb 001','[]',NULL,7.57954402940302474078e-01,0,NULL,1);
INSERT INTO "items" VALUES(2,1,1,'explanation','ahpla 000','[]',NULL,8.44421851525048117181e-01,0,NULL,1);
INSERT INTO "items" VALUES(2,2,2,'explanation','ahpla 001','[]',NULL,7.57954402940302474078e-01,0,NULL,1);
INSERT INTO "items" VALUES(2,3,1,'explanation','ateb 000','[]',NULL,8.44421851525048117181e-01,0,NULL,1);
INSERT INTO "items" VALUES(2,4,1,'pair','ateb 000','[]',NULL,8.44421851525048117181e-01,0,'ahpla 000',1);
INSERT INTO "items" VALUES(2,5,3,'pair','Ice is frozen.','[]','[["Better", "", 2]]',0.420571580830845,0,'Hair grows.',1);
INSERT INTO "items" VALUES(2,6,3,'explanation','Ice is frozen.','[]',NULL,0.420571580830845,0,NULL,0);
INSERT INTO "items" VALUES(2,7,3,'explanation','Hair grows.','[]',NULL,0.420571580830845,0,NULL,0);
CREATE TABLE judgments (
	study INTEGER NOT NULL, 
	item INTEGER NOT NULL, 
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
	swapped BOOLEAN, 
	text TEXT, 
	output INTEGER DEFAULT '0' NOT NULL, 
	CONSTRAINT pk_judgments PRIMARY KEY (study, item, annotator, criterion, concept, other_output, output), 
	CONSTRAINT ck_judgments_source CHECK (source IN ('form', 'import')), 
	CONSTRAINT fk_judgments_study FOREIGN KEY(study) REFERENCES studies (id), 
	CONSTRAINT fk_judgments_study_item FOREIGN KEY(study, item) REFERENCES items (study, number), 
	CONSTRAINT fk_judgments_study_annotator FOREIGN KEY(study, annotator) REFERENCES annotators (study, number)
);
INSERT INTO "judgments" VALUES(1,4,1,'Correct','ice',1,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(1,4,1,'Correct','river',1,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(1,4,1,'Correct','size',1,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(1,4,1,'Dependent','ice',1,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(1,4,1,'Dependent','river',1,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(1,4,1,'Dependent','size',1,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(1,3,1,'Reasonable','',1,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(1,4,1,'Relevant','ice',0,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(1,4,1,'Relevant','river',0,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(1,4,1,'Relevant','size',0,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(1,6,1,'Reasonable','',0,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(2,4,1,'Better','',2,0,0.0,'',1800000000.0,1,'form',0,0,0,NULL,0);
INSERT INTO "judgments" VALUES(2,1,1,'Clear','',5,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(2,1,1,'Fix','',NULL,0,0.0,'',1800000000.0,1,'form',0,0,NULL,'Fine.',0);
INSERT INTO "judgments" VALUES(2,1,1,'True','',1,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(2,3,1,'Clear','',5,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(2,3,1,'Fix','',NULL,0,0.0,'',1800000000.0,1,'form',0,0,NULL,'Fine.',0);
INSERT INTO "judgments" VALUES(2,3,1,'True','',1,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(2,5,1,'Better','',0,0,0.0,'',1800000000.0,1,'form',0,0,1,NULL,0);
INSERT INTO "judgments" VALUES(2,2,1,'Clear','',5,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
INSERT INTO "judgments" VALUES(2,2,1,'Fix','',NULL,0,0.0,'',1800000000.0,1,'form',0,0,NULL,'Fine.',0);
INSERT INTO "judgments" VALUES(2,2,1,'True','',1,0,0.0,'',1800000000.0,1,'form',0,0,NULL,NULL,0);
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
	CONSTRAINT fk_links_study FOREIGN KEY(study) REFERENCES studies (id) ON DELETE CASCADE, 
	CONSTRAINT uq_links_token_hash UNIQUE (token_hash)
);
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
INSERT INTO "model_raters" VALUES(2,1,'model','judge','hf:made-up','v1','Is it true?','{"temperature": 0.5, "seed": 0}',1800000000.0);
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
INSERT INTO "model_ratings" VALUES(2,1,1,'True','',1,'Yes',NULL);
INSERT INTO "model_ratings" VALUES(2,1,1,'Clear','',NULL,'Hard to say',NULL);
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
	concepts_item INTEGER, original TEXT, provenance JSON, details JSON, 
	CONSTRAINT pk_outputs PRIMARY KEY (study, number), 
	CONSTRAINT fk_outputs_study_concepts_item FOREIGN KEY(study, concepts_item) REFERENCES items (study, number), 
	CONSTRAINT fk_outputs_study_explanation_item FOREIGN KEY(study, explanation_item) REFERENCES items (study, number), 
	CONSTRAINT fk_outputs_study_statement FOREIGN KEY(study, statement) REFERENCES statements (study, number), 
	CONSTRAINT fk_outputs_study_system FOREIGN KEY(study, system) REFERENCES systems (study, number), 
	CONSTRAINT fk_outputs_study FOREIGN KEY(study) REFERENCES studies (id), 
	CONSTRAINT uq_outputs_study_statement_system UNIQUE (study, statement, system)
);
INSERT INTO "outputs" VALUES(1,1,1,1,1,2,NULL,NULL,NULL);
INSERT INTO "outputs" VALUES(1,2,2,1,3,4,NULL,NULL,NULL);
INSERT INTO "outputs" VALUES(1,3,1,2,5,NULL,NULL,NULL,NULL);
INSERT INTO "outputs" VALUES(1,4,2,2,6,NULL,NULL,NULL,NULL);
INSERT INTO "outputs" VALUES(2,1,1,1,1,NULL,'**ahpla 000**','{"model": "made up"}',NULL);
INSERT INTO "outputs" VALUES(2,2,2,1,2,NULL,'**ahpla 001**','{"model": "made up"}',NULL);
INSERT INTO "outputs" VALUES(2,3,1,2,3,NULL,NULL,NULL,NULL);
INSERT INTO "outputs" VALUES(2,4,2,2,2,NULL,NULL,NULL,NULL);
INSERT INTO "outputs" VALUES(2,5,3,NULL,6,NULL,NULL,NULL,NULL);
INSERT INTO "outputs" VALUES(2,6,3,NULL,7,NULL,NULL,NULL,NULL);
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
INSERT INTO "pairs" VALUES(2,1,3,4,1);
INSERT INTO "pairs" VALUES(2,2,4,NULL,0);
INSERT INTO "pairs" VALUES(2,5,6,5,0);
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
INSERT INTO "practice_answers" VALUES(2,1,1,1,'[["True", "", 1], ["Clear", "", 5], ["Fix", "", "Fine."]]',1,1800000000.0);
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
INSERT INTO "practice_items" VALUES(2,1,'Fish fly.','Fish swim.',NULL,'[]','[["True", "", 1]]','It is true.');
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
INSERT INTO "rulings" VALUES(2,1,'Clear','',3,'Middling.',1800000000.0);
CREATE TABLE sessions (
	id INTEGER NOT NULL, 
	token_hash TEXT NOT NULL, 
	link INTEGER, 
	annotator INTEGER, 
	expires_at DOUBLE NOT NULL, 
	participant TEXT, 
	CONSTRAINT pk_sessions PRIMARY KEY (id), 
	CONSTRAINT fk_sessions_link FOREIGN KEY(link) REFERENCES links (id) ON DELETE CASCADE
);
CREATE TABLE statements (
	study INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	id TEXT, 
	text TEXT NOT NULL, 
	"references" JSON NOT NULL, extra JSON, 
	CONSTRAINT pk_statements PRIMARY KEY (study, number), 
	CONSTRAINT fk_statements_study FOREIGN KEY(study) REFERENCES studies (id), 
	CONSTRAINT uq_statements_study_id UNIQUE (study, id)
);
INSERT INTO "statements" VALUES(1,1,'000','Statement 0 is odd.','["Ice is cold."]',NULL);
INSERT INTO "statements" VALUES(1,2,'001','Statement 1 is odd.','["Ice is cold."]',NULL);
INSERT INTO "statements" VALUES(2,1,'000','Statement 0 is odd.','["Ice is cold."]','{"category": "heat"}');
INSERT INTO "statements" VALUES(2,2,'001','Statement 1 is odd.','["Ice is cold."]','{"category": "heat"}');
INSERT INTO "statements" VALUES(2,3,NULL,'Ice is hot.','[]',NULL);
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
	round INTEGER NOT NULL, hidden_at DOUBLE, rubric TEXT DEFAULT '' NOT NULL, consent TEXT DEFAULT '' NOT NULL, pass_mark DOUBLE, details JSON DEFAULT '{}' NOT NULL, 
	CONSTRAINT ck_studies_settings CHECK (raters > 0 AND seed >= 0 AND reservation_minutes > 0), 
	CONSTRAINT uq_studies_name UNIQUE (name)
);
INSERT INTO "studies" VALUES(1,'study',1800000000.0,1,'made up',0,1,0,'Each statement is against common sense. You judge explanations of why, and then the concepts that led to them.

### Step 1: is the explanation reasonable?

Answer **yes** if it is true and gives a fact that shows why the statement is wrong. Spelling and grammar don''t count.

For "She dried her hair with a toaster":

| Explanation | Answer |
|---|---|
| A toaster is for browning bread. | **Yes**: true, and it shows why |
| She dried her hair with a toaster. | **No**: it repeats the statement |
| You cannot dry your hair with a toaster. | **No**: it merely negates the statement |
| Toasters are cold. | **No**: it is false |
| Hair grows slowly. | **No**: true, but it explains nothing |

### Step 2: the concepts

Each concept gets two answers.

- **Correct**: it occurs in a reference explanation. **Relevant**: it relates to the statement''s topic and occurs in no reference. A concept is one of these or **neither**, never both. Without references, Correct is not asked.
- **Dependent**: the generated explanation uses it.

An inflection is the same word. A derivation or a synonym is not, but may be Relevant.

With the reference "Toasters heat slices of bread" and the explanation "A toaster is for browning bread":

| Concept | Correct, Relevant or neither | Dependent |
|---|---|---|
| bread | **Correct**: it is in the reference | **Yes** |
| slice | **Correct**: "slices" is an inflection | **No** |
| brown | **Relevant**: on the topic, in no reference | **Yes**: "browning" is an inflection |
| heater | **Relevant**: a derivation of "heat" | **No** |
| warm | **Relevant**: a synonym of "heat" | **No** |
| river | **Neither** | **No** |',30.0,NULL,'CW46A9FC',1,NULL,'{"criterion":[{"name":"Correct","question":"Does it occur in a reference explanation?","kind":"yes-no","needs_references":true,"each_concept":true,"hint":"references"},{"name":"Reasonable","question":"Is the explanation true, and does it give a fact that shows why the statement is wrong?","kind":"yes-no"},{"name":"Dependent","question":"Does the explanation use it?","kind":"yes-no","each_concept":true,"hint":"explanation"},{"name":"Relevant","question":"On the statement''s topic?","kind":"yes-no","each_concept":true,"excludes":"Correct","question_together":"In a reference, or only on the topic?"}]}','',NULL,'{}');
INSERT INTO "studies" VALUES(2,'kinds',1800000000.0,1,'made up',0,1,0,'Be fair.',30.0,NULL,'CWE7CBC5',1,NULL,'{"criterion":[{"name":"True","question":"Is it true?","kind":"yes-no"},{"name":"Clear","question":"How clear is it?","kind":"scale","scale":["1","2","3","4","5"],"start":1},{"name":"Better","question":"Which is better?","kind":"pair"},{"name":"Fix","question":"How would you put it?","kind":"text","optional":true}]}','I agree to take part.',0.8,'{}');
CREATE TABLE systems (
	study INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	version TEXT NOT NULL, 
	round INTEGER NOT NULL, details JSON, 
	CONSTRAINT pk_systems PRIMARY KEY (study, number), 
	CONSTRAINT fk_systems_study FOREIGN KEY(study) REFERENCES studies (id), 
	CONSTRAINT uq_systems_study_name UNIQUE (study, name)
);
INSERT INTO "systems" VALUES(1,1,'alpha','v1',1,NULL);
INSERT INTO "systems" VALUES(1,2,'beta','v1',1,NULL);
INSERT INTO "systems" VALUES(2,1,'alpha','v1',1,NULL);
INSERT INTO "systems" VALUES(2,2,'beta','v1',1,NULL);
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
	expires_at DOUBLE, swapped BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_tasks PRIMARY KEY (study, annotator, item), 
	CONSTRAINT ck_tasks_state CHECK (state IN ('open', 'done', 'skipped', 'expired')), 
	CONSTRAINT fk_tasks_study_annotator FOREIGN KEY(study, annotator) REFERENCES annotators (study, number), 
	CONSTRAINT fk_tasks_study_item FOREIGN KEY(study, item) REFERENCES items (study, number), 
	CONSTRAINT fk_tasks_study FOREIGN KEY(study) REFERENCES studies (id), 
	CONSTRAINT uq_tasks_study_annotator_key UNIQUE (study, annotator, "key")
);
INSERT INTO "tasks" VALUES(1,1,6,2,'ec05cff6e61ea886',1,'done',1,1800000000.0,NULL,0);
INSERT INTO "tasks" VALUES(1,1,3,2,'cc493276367fa086',2,'done',1,1800000000.0,NULL,0);
INSERT INTO "tasks" VALUES(1,1,4,2,'9e4c75738f52933e',3,'done',1,1800000000.0,NULL,0);
INSERT INTO "tasks" VALUES(1,1,5,1,'fa697943ce735a84',4,'open',0,1800000000.0,1800001800.0,0);
INSERT INTO "tasks" VALUES(1,1,1,1,'937e1cd21a2b6905',5,'open',0,NULL,1800001800.0,0);
INSERT INTO "tasks" VALUES(1,1,2,1,'5900b64752c31efa',6,'open',0,NULL,1800001800.0,0);
INSERT INTO "tasks" VALUES(2,1,2,2,'e692bb2141e7fb91',1,'done',1,1800000000.0,NULL,0);
INSERT INTO "tasks" VALUES(2,1,1,1,'a9ca38d43447ce7c',2,'done',1,1800000000.0,NULL,0);
INSERT INTO "tasks" VALUES(2,1,3,1,'6a63cef75bedc037',3,'done',1,1800000000.0,NULL,0);
INSERT INTO "tasks" VALUES(2,1,4,1,'eea73be3b2c8a9b4',4,'done',1,1800000000.0,NULL,0);
INSERT INTO "tasks" VALUES(2,1,5,3,'f76e665154aa673f',5,'done',1,1800000000.0,NULL,1);
CREATE INDEX ix_history_item ON history (study, item);
CREATE INDEX ix_outputs_concepts_item ON outputs (study, concepts_item);
CREATE INDEX ix_outputs_explanation_item ON outputs (study, explanation_item);
CREATE INDEX ix_tasks_expiry ON tasks (study, expires_at);
CREATE INDEX ix_tasks_item ON tasks (study, item);
CREATE INDEX ix_tasks_sequence ON tasks (study, annotator, sequence);
CREATE INDEX ix_tasks_state ON tasks (study, annotator, state, sequence);
CREATE INDEX ix_tasks_statement ON tasks (study, annotator, statement);
CREATE INDEX ix_items_vacant ON items (study, shuffle, number, statement, kind, vacancies) WHERE vacancies > 0;
CREATE INDEX ix_items_statement ON items (study, statement);
CREATE INDEX ix_items_checks ON items (study, vacancies) WHERE expected IS NOT NULL;
CREATE INDEX ix_pairs_item ON pairs (study, item);
CREATE INDEX ix_pairs_other_output ON pairs (study, other_output);
CREATE INDEX ix_sessions_token ON sessions (token_hash);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('studies',2);
COMMIT;
