-- Lets a role read the site's store, but not write it. Run it as the store's owner:
--   psql -v reader=ROLE -f reader.sql URL
SELECT current_schema() AS schema \gset
GRANT USAGE ON SCHEMA :"schema" TO :"reader";
GRANT SELECT ON ALL TABLES IN SCHEMA :"schema" TO :"reader";
-- A later sfit may add tables.
ALTER DEFAULT PRIVILEGES IN SCHEMA :"schema" GRANT SELECT ON TABLES TO :"reader";
