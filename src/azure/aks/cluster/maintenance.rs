//! The three maintenance windows, which the API keeps as children of the cluster.

use jiff::Timestamp;
use reqwest::Method;
use serde_json::json;

use super::MAINTENANCE;
use crate::azure::arm::Remote;
use crate::azure::fields::{Date, Time};
use crate::engine::Change;
use crate::runtime::Result;
use crate::schema::Restart::Nothing;
use crate::schema::api::{take, text};
use crate::schema::{Block, Json, Key, Kind, Object, Report, Set, Site, Value};

/// The member of the cluster's document that holds each window's properties, by name.
pub const MEMBER: &str = "$maintenance";
const COLLECTION: &str = "maintenanceConfigurations";

const WINDOWS: [(Key, &str); 3] = [
    (MaintenanceWindows::MAINTENANCE_WINDOW.any(), "default"),
    (MaintenanceWindows::MAINTENANCE_WINDOW_AUTO_UPGRADE.any(), "aksManagedAutoUpgradeSchedule"),
    (MaintenanceWindows::MAINTENANCE_WINDOW_NODE_OS.any(), "aksManagedNodeOSUpgradeSchedule"),
];

const UNUSED: &str = "the frequency has no use for it";
const DAYS: &[&str] = &["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

#[derive(Block)]
pub struct MaintenanceWindows {
    #[attr(update(MAINTENANCE), api("/$maintenance.default"), restarts(Nothing))]
    pub maintenance_window: Option<MaintenanceWindow>,
    /// When `automatic_upgrade_channel` may upgrade the cluster.
    #[attr(update(MAINTENANCE), api("/$maintenance.aksManagedAutoUpgradeSchedule.maintenanceWindow"))]
    #[attr(restarts(Nothing))]
    pub maintenance_window_auto_upgrade: Option<Schedule>,
    /// When `node_os_upgrade_channel` may update the nodes.
    #[attr(update(MAINTENANCE), api("/$maintenance.aksManagedNodeOSUpgradeSchedule.maintenanceWindow"))]
    #[attr(restarts(Nothing))]
    pub maintenance_window_node_os: Option<Schedule>,
}

/// When AKS may roll out its own weekly releases to the cluster.
#[derive(Block)]
#[block(at_least_one(&[Self::ALLOWED.any(), Self::NOT_ALLOWED.any()]))]
pub struct MaintenanceWindow {
    #[attr(api("timeInWeek"))]
    pub allowed: Set<WeeklyHours>,
    #[attr(api("notAllowedTime"))]
    pub not_allowed: Set<TimeSpan>,
}

/// Hours of one weekday in which maintenance may start.
#[derive(Block)]
pub struct WeeklyHours {
    /// Day of the week.
    #[attr(one_of(DAYS))]
    pub day: String,
    /// Hours in UTC; 1 means from 01:00 to 02:00.
    #[attr(required, range(0, 23), api("hourSlots"))]
    pub hours: Set<i64>,
}

/// A period without maintenance.
#[derive(Block)]
pub struct TimeSpan {
    /// When the period without maintenance begins.
    pub start: Time,
    /// When the period without maintenance ends.
    pub end: Time,
}

/// Days without maintenance. Only the date of each time counts.
#[derive(Block)]
pub struct DateSpan {
    /// First day without maintenance.
    pub start: Date,
    /// Last day without maintenance.
    pub end: Date,
}

#[derive(Block)]
#[block(rule(fits_frequency))]
pub struct Schedule {
    /// How the window repeats.
    #[attr(one_of(&["Daily", "Weekly", "AbsoluteMonthly", "RelativeMonthly"]))]
    #[attr(api("schedule"), read_with(read_frequency), write_with(write_recurrence))]
    pub frequency: String,
    /// Days, weeks or months from one window to the next.
    #[attr(range(1, 7), api("schedule"), read_with(read_interval), write_with(write_recurrence))]
    pub interval: i64,
    /// Weekday of a `Weekly` or `RelativeMonthly` window.
    #[attr(one_of(DAYS), kept_if(is_unused::<0>, UNUSED))]
    #[attr(api("schedule"), read_with(read_part::<0>), write_with(write_recurrence))]
    pub day_of_week: Option<String>,
    /// Week of the month of a `RelativeMonthly` window.
    #[attr(one_of(&["First", "Second", "Third", "Fourth", "Last"]), kept_if(is_unused::<1>, UNUSED))]
    #[attr(api("schedule"), read_with(read_part::<1>), write_with(write_recurrence))]
    pub week_index: Option<String>,
    /// Day of the month of an `AbsoluteMonthly` window.
    #[attr(range(0, 31), kept_if(is_unused::<2>, UNUSED))]
    #[attr(api("schedule"), read_with(read_part::<2>), write_with(write_recurrence))]
    pub day_of_month: Option<i64>,
    /// Length of the window in hours.
    #[attr(range(4, 24), api("durationHours"))]
    pub duration: i64,
    /// Time of day at which the window opens. AKS needs it.
    #[attr(pattern(r"\d\d:\d\d", "a time of day such as 02:00"))]
    pub start_time: Option<String>,
    /// Offset from UTC of the window's times and dates.
    #[attr(absent("+00:00"), pattern(r"[-+]\d\d:\d\d", "an offset such as +01:00"))]
    pub utc_offset: Option<String>,
    /// Day from which the schedule applies. Without it, it applies at once.
    #[attr(computed)]
    pub start_date: Option<Date>,
    #[attr(api("notAllowedDates"))]
    pub not_allowed: Set<DateSpan>,
}

/// The attributes that only some frequencies use, with their names in the API.
const PARTS: [(Key, &str); 3] = [
    (Schedule::DAY_OF_WEEK.any(), "dayOfWeek"),
    (Schedule::WEEK_INDEX.any(), "weekIndex"),
    (Schedule::DAY_OF_MONTH.any(), "dayOfMonth"),
];

struct Recurrence {
    frequency: &'static str,
    member: &'static str,
    interval: &'static str,
    parts: &'static [&'static str],
}

const RECURRENCES: [Recurrence; 4] = [
    Recurrence { frequency: "Daily", member: "daily", interval: "intervalDays", parts: &[] },
    Recurrence { frequency: "Weekly", member: "weekly", interval: "intervalWeeks", parts: &["dayOfWeek"] },
    Recurrence {
        frequency: "AbsoluteMonthly",
        member: "absoluteMonthly",
        interval: "intervalMonths",
        parts: &["dayOfMonth"],
    },
    Recurrence {
        frequency: "RelativeMonthly",
        member: "relativeMonthly",
        interval: "intervalMonths",
        parts: &["dayOfWeek", "weekIndex"],
    },
];

impl Recurrence {
    fn written(schedule: &Object) -> Option<&'static Self> {
        RECURRENCES.iter().find(|recurrence| schedule.get(Schedule::FREQUENCY) == Some(recurrence.frequency))
    }

    fn live(window: &Json) -> Option<(&'static Self, &Json)> {
        let candidates = RECURRENCES.iter().map(|recurrence| (recurrence, &window["schedule"][recurrence.member]));
        candidates.into_iter().find(|(_, fields)| fields.is_object())
    }
}

fn read_frequency(window: &Json, _: &Json) -> Value {
    Recurrence::live(window).map(|(recurrence, _)| recurrence.frequency).into()
}

fn read_interval(window: &Json, _: &Json) -> Value {
    Recurrence::live(window).and_then(|(recurrence, fields)| fields[recurrence.interval].as_i64()).into()
}

fn read_part<const PART: usize>(window: &Json, _: &Json) -> Value {
    let field = Recurrence::live(window).map_or(&Json::Null, |(_, fields)| &fields[PARTS[PART].1]);
    Value::from_json(if field.is_number() { &Kind::Integer } else { &Kind::String }, field)
}

fn write_recurrence(schedule: &Object, window: &mut Json) {
    let Some(recurrence) = Recurrence::written(schedule) else { return };
    let parts = PARTS.into_iter().filter(|(_, name)| recurrence.parts.contains(name));
    let fields = parts.chain([(Schedule::INTERVAL.any(), recurrence.interval)]);
    window["schedule"] =
        json!({recurrence.member: fields.map(|(key, name)| (name, schedule.value(key).to_json())).collect::<Json>()});
}

/// Whether the part is written although the frequency has no use for it, so that the cloud never returns it.
fn is_unused<const PART: usize>(site: &Site) -> bool {
    let is_unused =
        Recurrence::written(site.block).is_some_and(|recurrence| !recurrence.parts.contains(&PARTS[PART].1));
    is_unused && !site.after.is_null()
}

fn fits_frequency(schedule: &Object, report: &mut Report) {
    if schedule.value(Schedule::START_TIME).is_empty() {
        report.error(Schedule::START_TIME, "The window needs start_time", "Set it to a time of day such as 02:00.");
    }
    let Some(Recurrence { frequency, parts, .. }) = Recurrence::written(schedule) else { return };
    for (key, name) in PARTS {
        if parts.contains(&name) && schedule.value(key).is_zero() {
            report.error(key, format!("The {frequency} window needs {key}"), "Set it, or choose another frequency.");
        } else if !parts.contains(&name) && schedule.has(key) {
            report.warn(key, format!("The {frequency} window has no use for {key}"), "It is not sent. Remove it.");
        }
    }
}

pub async fn read(cluster: &Remote<'_>) -> Result<Json> {
    let mut listed = cluster.list(COLLECTION).await?;
    Ok(listed.iter_mut().map(|window| (text(&window["name"]).to_owned(), take(window, "properties"))).collect())
}

/// Each write replaces a whole window, which the table describes in full.
pub async fn apply(cluster: &Remote<'_>, change: &Change) -> Result<()> {
    let mut planned = take(&mut change.body(), MEMBER);
    let today = Timestamp::now().strftime("%F").to_string();
    for (key, name) in WINDOWS {
        let (window, mut properties) = (cluster.child(COLLECTION, name), take(&mut planned, name));
        if properties.is_null() {
            if change.changed(key) {
                window.delete().await?;
            }
        } else if change.sets(key) {
            // AKS refuses a date that has passed. One that has not is sent, or the window would apply at once.
            if let Some(schedule) = properties.get_mut("maintenanceWindow")
                && text(&schedule["startDate"]) <= today.as_str()
                && !change.is_create()
                && !change.changed(key.dot(Schedule::START_DATE))
            {
                take(schedule, "startDate");
            }
            window.write(Method::PUT, &json!({"properties": properties})).await?;
        }
    }
    Ok(())
}
