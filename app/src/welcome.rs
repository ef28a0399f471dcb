//! What a first visit is shown: a line of orientation, and then a tour if the visitor wants one.

use closplan_editor::library::KeyValueStore;
use leptos::prelude::*;

use crate::browser;
use crate::state::{AppState, Tab, Welcome};
use crate::web_storage::WebStorage;

/// Local storage holds this key once the welcome has been dismissed, or the tour taken.
const WELCOMED_KEY: &str = "closplan.welcomed";

/// One stop of the tour.
pub struct TourStop {
    pub tab: Tab,
    /// The name by which the style sheet outlines what the stop is about.
    pub subject: &'static str,
    pub title: &'static str,
    pub text: &'static str,
}

/// The stops of the tour, in order.
pub const TOUR: [TourStop; 6] = [
    TourStop {
        tab: Tab::Design,
        subject: "canvas",
        title: "Draw the cluster",
        text: "Each card is a group of identical devices. Click one to change its count or model, \
             or drag in hardware from the list. Switches and cables are sized automatically.",
    },
    TourStop {
        tab: Tab::Design,
        subject: "headlines",
        title: "Read the answers",
        text: "Speed, oversubscription, power and cost follow every edit. Click a figure to see how \
             it was calculated.",
    },
    TourStop {
        tab: Tab::Topology,
        subject: "tab",
        title: "See the network itself",
        text: "Topology draws the leaves, spines, rails and planes. Select a device to highlight \
             its links, or fail it and watch the traffic move.",
    },
    TourStop {
        tab: Tab::Job,
        subject: "tab",
        title: "Run your job on it",
        text: "Job gives tokens per second for your model, and shows how much of each step \
               is spent waiting for the network.",
    },
    TourStop {
        tab: Tab::WhatIf,
        subject: "tab",
        title: "Ask what if",
        text: "Compare two options, rank the failures that hurt most, \
               or search for the cheapest design that meets your targets.",
    },
    TourStop {
        tab: Tab::Bom,
        subject: "commands",
        title: "Hand it over",
        text: "Every switch, optic and cable is on the bill of materials. Export a proposal, \
               or share a link. Your designs stay in this browser until you do.",
    },
];

impl AppState {
    /// Shows the line of orientation, unless it has been dismissed in this browser.
    pub fn greet(self) {
        if WebStorage::local().read(WELCOMED_KEY).is_none() {
            self.welcome.set(Welcome::Greeting);
        }
    }

    /// Removes the line of orientation for good.
    pub fn dismiss_greeting(self) {
        WebStorage::local().write(WELCOMED_KEY, "true");
        self.welcome.set(Welcome::Hidden);
    }

    /// Starts the tour at its first stop.
    pub fn start_tour(self) {
        self.dismiss_greeting();
        self.dialog.set(None);
        self.go_to_tour_stop(0);
    }

    /// Shows a stop of the tour, in its view. There is nothing beyond the last one.
    pub fn go_to_tour_stop(self, index: usize) {
        if let Some(stop) = TOUR.get(index) {
            self.welcome.set(Welcome::Tour(index));
            self.tab.set(stop.tab);
            browser::focus(".tour .primary");
        }
    }

    /// Ends the tour, back on the canvas.
    pub fn end_tour(self) {
        self.welcome.set(Welcome::Hidden);
        self.tab.set(Tab::Design);
        browser::focus(".canvas");
    }
}
