//! Reads `--url`. No message quotes it, since it may hold a password.

use std::env;

use anyhow::{Result, anyhow, ensure};
use redis::{ConnectionInfo, IntoConnectionInfo as _};

pub const URL_HELP: &str = "Any node of a cluster, or a single server: \
    redis[s]://[USER[:PASSWORD]@]HOST[:PORT][/DATABASE]. The password may be in KEYSCHEMA_PASSWORD \
    or REDISCLI_AUTH instead";

const PASSWORD_VARIABLES: [&str; 2] = ["KEYSCHEMA_PASSWORD", "REDISCLI_AUTH"];

pub struct Url {
    pub info: ConnectionInfo,
    /// Without a number, it leads to database 0 only by default.
    pub names_database: bool,
    /// The variable that the password came from.
    pub password_variable: Option<&'static str>,
}

impl Url {
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(
            !has_raw_password(text),
            "the password in --url holds `/`, `#` or `?`; write those as %2F, %23 and %3F, or put \
             the password in KEYSCHEMA_PASSWORD"
        );
        let info = text
            .into_connection_info()
            .map_err(|_| anyhow!("--url must look like redis://HOST:PORT, or rediss:// for TLS"))?;

        let mut url = Self {
            names_database: info.redis_settings().db() != 0 || names_database_zero(text),
            info,
            password_variable: None,
        };
        if url.info.redis_settings().password().is_none() {
            url.take_password_from_environment();
        }
        Ok(url)
    }

    fn take_password_from_environment(&mut self) {
        let settings = self.info.redis_settings().clone();

        let read = |name| Some((name, env::var(name).ok().filter(|text| !text.is_empty())?));
        let password = match PASSWORD_VARIABLES.into_iter().find_map(read) {
            Some((name, password)) => {
                self.password_variable = Some(name);
                password
            }
            // Without some password the client would not log in, and so act as the default user.
            None if settings.username().is_some() => String::new(),
            None => return,
        };

        let settings = settings.set_password(password);
        self.info = self.info.clone().set_redis_settings(settings);
    }
}

/// Each of those characters ends the address, so `redis://ann:12#34@host` would lead to port 12 of
/// a host called `ann`.
fn has_raw_password(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once("://") else {
        return false;
    };
    let Some((credentials, _)) = rest.rsplit_once('@') else {
        return false;
    };
    !scheme.contains("unix") && credentials.contains(['/', '#', '?'])
}

fn names_database_zero(text: &str) -> bool {
    let Some(url) = redis::parse_redis_url(text) else {
        return false;
    };

    // A Unix socket has it in the query.
    url.path().trim_matches('/') == "0" || url.query_pairs().any(|(name, _)| name == "db")
}
