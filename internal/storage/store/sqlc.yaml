version: "2"
sql:
  - engine: postgresql
    schema: ../../../migrations
    queries: queries
    gen:
      go:
        package: db
        out: ../../../gen/db
        sql_package: pgx/v5
        omit_unused_structs: true
        query_parameter_limit: 4
        overrides:
          - db_type: timestamptz
            go_type: time.Time
          - db_type: timestamptz
            nullable: true
            go_type: {type: Time, import: time, pointer: true}
          - db_type: pg_catalog.interval
            go_type: time.Duration
          - db_type: interval
            go_type: time.Duration
