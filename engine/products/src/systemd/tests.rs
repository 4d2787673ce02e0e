//! The verdicts follow `systemd-analyze verify`.

use crate::document::{Gap, Gaps};
use crate::{Format, ProductFile};

fn with_gaps(name: &str, text: &str, gaps: &Gaps) -> String {
    let dest = &format!("/etc/systemd/system/{name}");
    let complaints = super::read(&ProductFile { dest, format: Format::Systemd, text, gaps, documents: &[] });
    let lines: Vec<_> =
        complaints.iter().map(|complaint| format!("{:?} {}", complaint.reaction, complaint.path)).collect();
    lines.join("; ")
}

/// Each complaint's reaction and key.
fn verdicts(name: &str, text: &str) -> String {
    with_gaps(name, text, &Gaps::of_placeholders(text))
}

fn service(lines: &str) -> String {
    verdicts("a.service", &format!("[Service]\nExecStart=/bin/a\n{lines}\n"))
}

#[test]
fn values_that_some_systemd_takes_are_quiet() {
    let lines =
        "Type=notify-reload\nRestartSteps=3\nMemoryLimit=1G\nRestartSec=1min 30s\nMemoryMax=1.5G\nMemoryHigh=80%
LimitNOFILE=1024:infinity\nCPUQuota=200%\nUMask=0027\nKillSignal=SIGINT\nStandardOutput=append:/var/log/a\nUser=
Environment=\"A=b c\" D='e f'\nEnvironmentFile=-/etc/a\nWorkingDirectory=~\nPrivateTmp=disconnected\nX-Own=1
ExecStop=-/bin/kill \\\n# why\n  -s %i $MAINPID\nRestart=__unknown:a__";
    assert_eq!(service(lines), "");
}

#[test]
fn a_bad_value_is_ignored() {
    let lines = "Restart=on_failure\nRestart=\nRestart=always # why\nRestartSec=5sek\nMemoryMax=512Mi\nCPUQuota=50
LimitNOFILE=unlimited\nLimitNOFILE=9:1\nNice=20\nUMask=0028\nKillSignal=sigint\nEnvironment=A=b c\nEnvironmentFile=a
PrivateTmp=enabled\nStandardOutput=/var/log/a\nExecStop=-bin/a\nWorkingDirectory=-a\nRetsart=no\nWants=b.service";
    for line in lines.lines() {
        assert_eq!(service(line), format!("Ignores {}", line.split('=').next().unwrap()));
    }
    assert_eq!(service("[Unit]\nAfter=network"), "Ignores After");
    assert_eq!(service("[install]\nWantedBy=a.target"), "Ignores [install]");
}

#[test]
fn some_bad_values_keep_the_unit_from_loading() {
    let lines = "WorkingDirectory=srv\nWorkingDirectory=\"/srv\"\nUser=a:b\nExecStop=bin/a\nExecStop=/bin/a 'b
ExecStop=/bin/date +%F\nDynamicUser=maybe\nExecStart=/bin/b";
    for line in lines.lines() {
        assert_eq!(service(line), format!("Refuses {}", line.split('=').next().unwrap()));
    }
}

#[test]
fn a_unit_needs_what_its_kind_runs_on() {
    for (name, text, expected) in [
        ("a.service", "[Service]\nType=simple", "Refuses ExecStart"),
        ("a.service", "[Service]\nExecStrat=/bin/a", "Refuses ExecStrat"),
        ("a.service", "[Service]\nExecStop=/bin/a\nRemainAfterExit=yes", ""),
        ("a.service", "[Service]\nExecStart=/bin/a\nExecStart=\nExecStart=/bin/b", ""),
        ("a.service", "[Service]\nType=oneshot\nExecStart=/bin/a ; /bin/b", ""),
        ("a.service", "[Service]\nType=oneshot\nExecStart=/bin/a\nRestart=always", "Refuses Restart"),
        ("a.service", "[Service]\nType=dbus\nExecStart=/bin/a", "Refuses BusName"),
        ("a.timer", "[Timer]\nOnCalendar=15 2 * * *", "Refuses OnCalendar"),
        ("a.timer", "[Timer]\nOnCalendar=15 2 * * *\nOnBootSec=5m", "Ignores OnCalendar"),
        ("a.socket", "[Socket]\nListenStream=localhost:80", "Refuses ListenStream"),
        ("a.path", "[Path]\nUnit=b.service", "Refuses PathExists"),
        ("srv-a.mount", "[Mount]\nWhat=/dev/a\nWhere=/srv/a/", ""),
        ("srv-a-b.mount", "[Mount]\nWhat=/dev/a\nWhere=/srv/a-b", "Refuses Where"),
    ] {
        assert_eq!(verdicts(name, text), expected, "{text}");
    }
}

#[test]
fn a_drop_in_may_lack_anything_but_adds_to_the_command() {
    let drop_in = |lines: &str| verdicts("a.service.d/b.conf", &format!("[Service]\n{lines}"));
    assert_eq!(drop_in("Environment=A=b"), "");
    assert_eq!(drop_in("Enviroment=A=b"), "Ignores Enviroment");
    assert_eq!(drop_in("ExecStart=/bin/b"), "MayRefuse ExecStart");
    assert_eq!(drop_in("ExecStart=\nExecStart=/bin/b"), "");
    assert_eq!(verdicts("../journald.conf.d/b.conf", "[Journal]\nStorage=auto"), "");
}

#[test]
fn unknown_lines_may_hold_a_command_or_open_a_section() {
    let text = "[Service]\n__unknown:a__\nType=simple\nWantedBy=a.target\nRestart=often";
    let gaps = Gaps::new(vec![Gap { rendered: 10..23, filled: 10..10, is_block: true }], Vec::new());
    assert_eq!(with_gaps("a.service", text, &gaps), "Ignores Restart");
}

#[test]
fn calendar_events_follow_the_manual() {
    let valid = "daily|Weekly UTC|Mon..Fri 9:00|Sat,Sun *-*-1..7 02:15:30|*:0/15|*-02~03|12-25|03:00 Europe/Berlin|@1";
    for event in valid.split('|') {
        assert!(super::time::is_calendar_event(event), "{event}");
    }
    for event in "nightly|@daily|5min|25:00|*:*/15|*:0/60|Fri..Mon|*-13-01|02:15 Mon|2".split('|') {
        assert!(!super::time::is_calendar_event(event), "{event}");
    }
}
