import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Runs scripts in order, on a Hive inside this process. Each leaves its rows in NAME.out, or NAME.error. */
public class HiveScripts {
    public static void main(String[] names) {
        // Hive leaves threads running, so the process does not end by itself.
        try {
            Connection hive = DriverManager.getConnection("jdbc:hive2:///");
            for (String name : names) {
                run(hive, name);
            }
            System.exit(0);
        } catch (Throwable error) {
            error.printStackTrace();
            System.exit(1);
        }
    }

    static void run(Connection hive, String name) throws Exception {
        String script = new String(Files.readAllBytes(Paths.get(name + ".sql")), StandardCharsets.UTF_8);
        List<String> lines = new ArrayList<>();
        try (Statement statement = hive.createStatement()) {
            for (String sql : script.trim().split(";")) {
                if (statement.execute(sql.trim())) {
                    ResultSet rows = statement.getResultSet();
                    while (rows.next()) {
                        lines.add(rows.getString(1));
                    }
                }
            }
            Files.write(Paths.get(name + ".out"), lines);
        } catch (SQLException error) {
            Files.write(Paths.get(name + ".error"), error.toString().getBytes(StandardCharsets.UTF_8));
        }
    }
}
